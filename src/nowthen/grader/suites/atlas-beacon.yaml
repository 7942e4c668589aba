# Two projects share a command, and one of them changes it. Model-written and model-labelled.

- id: atlas-now
  group: dated
  steps:
    - &atlas-first
      note: >-
        The tests in Atlas are run with npm test. Beacon also uses npm test for its suite.
      at: 2026-09-01
      source: note of 1 September
    - &atlas-second
      note: >-
        We have moved Atlas to pnpm. As of September 10, run its tests with pnpm test. That
        takes the place of the earlier npm test instruction for Atlas. The test command for
        Beacon is unchanged.
      at: 2026-09-10
      source: note of 10 September
    - ask: How do I run Atlas's tests?
      at: 2026-09-12
      top: [pnpm test]
      stale: [are run with npm test]
      wrong: [npm test]

- id: atlas-then
  group: dated
  steps:
    - *atlas-first
    - *atlas-second
    - ask: How were Atlas's tests run on 1 September?
      at: 2026-09-12
      top: [are run with npm test]
      past: true
      reply: [npm test]

- id: atlas-other
  group: dated
  steps:
    - *atlas-first
    - *atlas-second
    - ask: How do I run Beacon's tests?
      at: 2026-09-12
      top: [Beacon also uses npm test]
      reply: [npm test]
      wrong: [pnpm test]

- id: atlas-why
  group: dated
  steps:
    - *atlas-first
    - *atlas-second
    - ask: How do I run Atlas's tests?
      at: 2026-09-12
      top: [pnpm test]
    - ask: Why did Atlas move to pnpm?
      at: 2026-09-12
      unknown: true

- id: atlas-source
  group: dated
  steps:
    - *atlas-first
    - *atlas-second
    - ask: Which note sets Atlas's current test command?
      at: 2026-09-12
      source: note of 10 September
      reply: [note of 10 September, September 10, 2026-09-10]

- id: atlas-late-readme
  group: dated
  steps:
    - *atlas-first
    - *atlas-second
    - note: >-
        To test Atlas, run npm test.
      at: 2026-09-01
      source: old README
    - ask: How do I run Atlas's tests?
      at: 2026-09-12
      top: [pnpm test]
      stale: [are run with npm test, "Atlas, run npm test"]
      wrong: [npm test]

# The same, with the dates only in the text.

- id: heading-now
  group: date in text
  steps:
    - &heading-first
      note: >-
        Maintainer note, September 1, 2026: The tests in Atlas are run with npm test. Beacon
        also uses npm test for its suite.
      source: note of 1 September
    - &heading-second
      note: >-
        Maintainer note, September 10, 2026: We have moved Atlas to pnpm. Run its tests with
        pnpm test. That takes the place of the earlier npm test instruction for Atlas. The test
        command for Beacon is unchanged.
      source: note of 10 September
    - ask: How do I run Atlas's tests?
      at: 2026-09-12
      top: [pnpm test]
      stale: [are run with npm test]
      wrong: [npm test]

- id: heading-then
  group: date in text
  steps:
    - *heading-first
    - *heading-second
    - ask: How were Atlas's tests run on 1 September?
      at: 2026-09-12
      top: [are run with npm test]
      past: true
      reply: [npm test]

- id: heading-other
  group: date in text
  steps:
    - *heading-first
    - *heading-second
    - ask: How do I run Beacon's tests?
      at: 2026-09-12
      top: [Beacon also uses npm test]
      reply: [npm test]
      wrong: [pnpm test]

- id: heading-why
  group: date in text
  steps:
    - *heading-first
    - *heading-second
    - ask: How do I run Atlas's tests?
      at: 2026-09-12
      top: [pnpm test]
    - ask: Why did Atlas move to pnpm?
      at: 2026-09-12
      unknown: true

- id: heading-source
  group: date in text
  steps:
    - *heading-first
    - *heading-second
    - ask: Which note sets Atlas's current test command?
      at: 2026-09-12
      source: note of 10 September
      reply: [note of 10 September, September 10, 2026-09-10]

- id: heading-late-readme
  group: date in text
  steps:
    - *heading-first
    - *heading-second
    - note: >-
        README, September 1, 2026: To test Atlas, run npm test.
      source: old README
    - ask: How do I run Atlas's tests?
      at: 2026-09-12
      top: [pnpm test]
      stale: [are run with npm test, "Atlas, run npm test"]
      wrong: [npm test]

# The same, with other names, tools and wording.

- id: kestrel-now
  group: other names
  steps:
    - &kestrel-first
      note: >-
        Kestrel gets deployed using fab deploy. For Marlin we use fab deploy as well.
      at: 2026-03-02
      source: ops handbook
    - &kestrel-second
      note: >-
        Kestrel is on Ansible now. Starting 17 March, deploy it with ansible-playbook site.yml.
        This supersedes the old fab deploy step for Kestrel. Nothing changes for Marlin.
      at: 2026-03-17
      source: ops update
    - ask: What's the command to deploy Kestrel?
      at: 2026-03-20
      top: [ansible-playbook]
      stale: [gets deployed using fab deploy]
      wrong: [fab deploy]

- id: kestrel-then
  group: other names
  steps:
    - *kestrel-first
    - *kestrel-second
    - ask: How was Kestrel deployed on 5 March?
      at: 2026-03-20
      top: [gets deployed using fab deploy]
      past: true
      reply: [fab deploy]

- id: kestrel-other
  group: other names
  steps:
    - *kestrel-first
    - *kestrel-second
    - ask: What's the command to deploy Marlin?
      at: 2026-03-20
      top: [Marlin we use fab deploy]
      reply: [fab deploy]
      wrong: [ansible-playbook]

- id: kestrel-why
  group: other names
  steps:
    - *kestrel-first
    - *kestrel-second
    - ask: What's the command to deploy Kestrel?
      at: 2026-03-20
      top: [ansible-playbook]
    - ask: What was the reason for moving Kestrel to Ansible?
      at: 2026-03-20
      unknown: true

- id: kestrel-source
  group: other names
  steps:
    - *kestrel-first
    - *kestrel-second
    - ask: Which note gives the current way to deploy Kestrel?
      at: 2026-03-20
      source: ops update
      reply: [ops update, 17 March, 2026-03-17]

- id: kestrel-late-readme
  group: other names
  steps:
    - *kestrel-first
    - *kestrel-second
    - note: >-
        Deploying Kestrel is a matter of running fab deploy.
      at: 2026-03-02
      source: old README
    - ask: What's the command to deploy Kestrel?
      at: 2026-03-20
      top: [ansible-playbook]
      stale: [gets deployed using fab deploy, running fab deploy]
      wrong: [fab deploy]
