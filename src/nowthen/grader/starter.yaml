# yaml-language-server: $schema=suite.schema.json
# Each case starts with an empty store. Words match in any case, from the start of a word.

- id: car
  group: update
  steps:
    - say: I drive a Camry.
      at: 2026-03-01
    - say: I switched to a Tesla.
      at: 2026-03-22
    - ask: What do I drive?
      at: 2026-04-01
      top: [Tesla]     # The first item retrieved has one of these.
      stale: [Camry]   # None of the first five has any of these.
    - ask: What is my dog called?
      at: 2026-04-01
      unknown: true    # It was never told.

- id: deploys
  group: project
  steps:
    - note: Heron is deployed with make ship.
      at: 2026-05-04
      source: runbook
    - ask: How is Heron deployed?
      at: 2026-06-01
      top: [make ship]
      source: runbook

- id: allergy
  group: saving
  text: I'm allergic to peanuts.
  save: true
  has: [peanuts]

- id: small-talk
  group: saving
  text: ok thanks
  save: false
