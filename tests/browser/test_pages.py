from contextlib import suppress

import pytest
from playwright.sync_api import expect


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_one_click_settles_a_conflict_and_another_undoes_the_replacement(page, brain, conflict):
    older, _ = conflict
    page.goto("/")
    page.get_by_role("link", name="Conflicts 1").click()
    button(page, "Keep this one").last.click()
    expect(page.get_by_text("Nothing to settle")).to_be_visible()
    assert brain.get(older).status == "replaced"
    button(page, "Undo replacement").click()
    expect(button(page, "Undo replacement")).to_be_hidden()
    assert brain.get(older).status == "current"


def test_both_sides_of_a_conflict_can_be_kept(page, brain, conflict):
    page.goto("/#/conflicts")
    button(page, "Both are true").click()
    expect(page.get_by_text("Nothing to settle")).to_be_visible()
    assert [(m.id, m.conflicts_with) for m in brain.memories()] == [(id, []) for id in conflict]


def test_a_question_shows_its_verdict_and_the_three_stages(page, brain, cars):
    page.goto("/#/ask")
    page.get_by_label("Question").fill("What car do I drive?")
    button(page, "Ask").click()
    verdict, stages = page.get_by_label("Verdict"), page.locator(".stages > li")
    expect(verdict).to_contain_text("foundI drive a Tesla")
    expect(stages).to_contain_text(["chat 41", "I drive a Camry", "<memories>"])
    assert page.locator("pre").text_content() == brain.recall("What car do I drive?").prompt
    page.get_by_label("Question").fill("What is my dog called?")
    button(page, "Ask").click()
    expect(verdict).to_contain_text("It was never told that.")


def test_a_chat_shows_its_tool_calls_and_what_changed_beside_them(page):
    page.goto("/#/chat")
    page.get_by_label("Message").fill("Remember that I am allergic to sesame")
    button(page, "Send").click()
    expect(page.get_by_role("log")).to_contain_text("save_memory")
    page.get_by_label("Changes").get_by_role("link", name="sesame").click()
    expect(page.get_by_role("dialog")).to_contain_text("allergic to sesame")
    page.go_back()
    expect(page.get_by_role("log")).to_contain_text("save_memory")


def test_an_entity_in_the_graph_leads_to_its_memories(page, brain, refusals):
    refusals.add("404")
    brain.remember("My sister Ilka lives in Graz")
    page.goto("/#/graph")
    button(page, "Graz").press("Enter")
    about = page.get_by_role("complementary")
    expect(about.get_by_role("heading", level=2)).to_have_text("Graz")
    expect(about.get_by_role("link")).to_have_text("My sister Ilka lives in Graz")
    page.get_by_label("Centre on an entity").fill("Zanzibar")
    button(page, "Show").click()
    expect(page.get_by_role("alert")).to_contain_text("Zanzibar")


def test_the_profile_holds_only_what_is_current(page, cars):
    page.goto("/#/profile")
    expect(page.get_by_role("main").get_by_role("link")).to_contain_text(["I drive a Tesla"])
    expect(page.get_by_role("main")).not_to_contain_text("Camry")


def test_a_goal_is_added_and_completed(page, brain):
    page.goto("/#/goals")
    page.get_by_label("New goal").fill("Run a half marathon")
    page.get_by_label("Due").fill("2025-05-01")
    button(page, "Add goal").click()
    expect(page.locator(".goal")).to_contain_text("overdue")
    button(page, "Complete").click()
    expect(page.locator(".goal")).to_contain_text("completed")
    assert [goal.text for goal in brain.goals.list(state="completed")] == ["Run a half marathon"]


def test_a_failing_tool_shows_its_alert_and_its_charts(page, store):
    for _ in range(12):
        with suppress(TimeoutError), store.telemetry.call("weather"):
            raise TimeoutError("no answer")
    page.goto("/#/health")
    expect(page.get_by_role("alert")).to_contain_text("weather has error rate 100.0%")
    tool = page.get_by_role("region", name="weather")
    expect(tool).to_contain_text("12 × TimeoutError")
    expect(tool.get_by_title("12, 12 failed")).to_be_visible()


def test_every_page_of_an_empty_brain_says_what_to_do(page):
    advice = {
        "health": "No calls yet",
        "memories": "nowthen remember",
        "conflicts": "Nothing to settle",
        "ask": "Try “Where do I live?”",
        "chat": "Say something",
        "graph": "No entities yet",
        "profile": "No profile yet",
        "goals": "No goals yet",
    }
    for name, words in advice.items():
        page.goto(f"/#/{name}")
        expect(page.locator(".empty")).to_contain_text(words)


@pytest.mark.parametrize("address", ["/#/constructor", "/#/memories?as_of=2025-13-45"])
def test_a_mistyped_address_opens_the_timeline(page, cars, address):
    page.goto(address)
    expect(page.locator(".row")).to_have_count(2)


def test_a_lost_server_is_reported_and_can_be_tried_again(page, cars, refusals):
    refusals.add("ERR_INTERNET_DISCONNECTED")
    page.goto("/")
    expect(page.locator(".row")).to_have_count(2)
    page.context.set_offline(True)
    page.get_by_role("link", name="Profile").click()
    expect(page.get_by_role("alert")).to_contain_text("The server did not answer")
    page.context.set_offline(False)
    button(page, "Try again").click()
    expect(page.get_by_role("main")).to_contain_text("I drive a Tesla")


def test_no_page_is_wider_than_a_phone(page, brain, conflict):
    brain.remember("The link is https://example.com/" + "long" * 40, key="link", source="x" * 90)
    page.set_viewport_size({"width": 360, "height": 740})
    for name in ("memories", "conflicts", "ask", "chat", "graph", "profile", "goals", "health"):
        page.goto(f"/#/{name}")
        expect(page.locator("nav [aria-current]")).to_contain_text(name, ignore_case=True)
        expect(page.locator("[aria-busy]")).to_have_count(0)
        assert page.locator("html").evaluate("html => html.scrollWidth") == 360, name
    page.goto(f"/#/memories?id={conflict[0]}")
    expect(page.locator("dialog:modal")).to_contain_text("I am allergic to sesame")


def test_the_colours_follow_the_system(page):
    page.goto("/")
    expect(page.locator("body")).to_have_css("background-color", "rgb(250, 248, 243)")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(21, 25, 24)")
