import re

from playwright.sync_api import expect


def listed(page):
    return page.locator(".row .said")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def panel(page):
    return page.get_by_role("dialog", name="Memory", exact=True)


def test_another_day_shows_what_was_true_then_and_survives_a_reload(page, cars):
    page.goto("/")
    expect(listed(page)).to_have_text(["I drive a Tesla", "I drive a Camry"])
    page.get_by_label("As of").fill("2025-04-10")
    expect(listed(page)).to_have_text(["I drive a Camry"])
    page.reload()
    expect(page.get_by_role("heading", level=1)).to_have_text("What was true on 10 April 2025")
    expect(listed(page)).to_have_text(["I drive a Camry"])
    button(page, "Back to now").click()
    expect(listed(page)).to_have_count(2)


def test_pointing_at_the_axis_above_a_lifespan_goes_to_a_day_inside_it(page, cars):
    page.goto("/")
    expect(listed(page)).to_have_count(2)
    bar = page.locator(".row", has_text="Camry").locator(".lifespan").bounding_box()
    axis = page.get_by_role("slider").bounding_box()
    page.mouse.click(bar["x"] + bar["width"] / 2, axis["y"] + axis["height"] / 2)
    expect(listed(page)).to_have_text(["I drive a Camry"])


def test_a_memory_shows_its_history_and_its_source(page, cars):
    page.goto("/")
    page.get_by_role("link", name="I drive a Tesla").click()
    expect(panel(page).locator(".thread li")).to_have_text(
        ["I drive a Camry1 Mar 2025 – 22 Jun 2025 · chat 7", re.compile("Tesla.*since 22 Jun")]
    )
    expect(panel(page).get_by_role("figure")).to_contain_text("chat 41 · said 22 Jun 2025")


def test_filters_narrow_the_list_and_search_reaches_every_scope(page, brain, store, cars):
    brain.remember("I prefer an aisle seat", key="seat", scope="trip", kind="preference")
    store.brain("a/b c").remember("The office is in Graz")
    page.goto("/")
    page.get_by_label("status").select_option("replaced")
    expect(listed(page)).to_have_text(["I drive a Camry"])
    page.get_by_label("status").select_option("all")
    page.get_by_label("kind").select_option("preference")
    expect(listed(page)).to_have_text(["I prefer an aisle seat"])
    page.get_by_label("kind").select_option("")
    page.get_by_label("scope").select_option("global")
    expect(listed(page)).to_have_count(2)
    page.get_by_label("scope").select_option("")
    page.get_by_role("searchbox").fill("aisle seat")
    expect(page.get_by_text("the closest first")).to_be_visible()
    expect(listed(page).first).to_have_text("I prefer an aisle seat")
    assert "aisle" not in page.url
    page.get_by_label("Brain").select_option("a/b c")
    expect(listed(page)).to_have_text(["The office is in Graz"])


def test_a_memory_is_added_pinned_corrected_and_forgotten(page, brain):
    page.goto("/")
    expect(page.get_by_text("Nothing is remembered yet")).to_be_visible()
    button(page, "Add a memory").click()
    page.get_by_label("What should be remembered?").fill("I keep bees")
    button(page, "Remember").click()
    page.get_by_role("link", name="I keep bees").click()
    button(page, "Pin").click()
    expect(page.locator(".row")).to_contain_text("pinned")
    button(page, "Edit").click()
    page.get_by_label("What it should say").fill("I keep hens")
    button(page, "Save").click()
    expect(listed(page)).to_have_text(["I keep hens", "I keep bees"])
    assert [(m.text, m.pinned) for m in brain.memories()] == [("I keep hens", True)]
    button(page, "Forget").click()
    button(page, "Forget for good").click()
    expect(listed(page)).to_have_text(["I keep bees"])
    assert list(brain.memories()) == []


def test_a_refused_memory_stays_in_its_form_with_the_reason(page, refusals):
    refusals.add("422")
    page.goto("/")
    button(page, "Add a memory").click()
    page.get_by_label("What should be remembered?").fill("I keep bees")
    page.get_by_role("dialog").get_by_label("Scope").fill("x" * 2000)
    button(page, "Remember").click()
    expect(page.get_by_role("alert")).to_contain_text("scope")
    expect(page.get_by_label("What should be remembered?")).to_have_value("I keep bees")


def test_a_long_list_comes_a_page_at_a_time(page, brain):
    brain.remember_many({"text": f"Shelf {n} is full", "key": f"shelf {n}"} for n in range(53))
    page.goto("/")
    expect(page.get_by_text("50 of 53 memories")).to_be_visible()
    button(page, "Show more").click()
    expect(listed(page)).to_have_text([f"Shelf {n} is full" for n in reversed(range(53))])
    expect(page.get_by_role("link", name="Shelf 2 is full")).to_be_focused()


def test_the_timeline_works_by_keyboard(page, cars):
    page.goto("/#/memories?as_of=2025-06-22")
    expect(listed(page)).to_have_text(["I drive a Tesla"])
    page.get_by_role("slider").press("ArrowLeft")
    expect(listed(page)).to_have_text(["I drive a Camry"])
    button(page, "Back to now").press("Enter")
    expect(listed(page)).to_have_count(2)
    for key in ("Tab", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(panel(page).get_by_role("heading", level=2)).to_have_text("I drive a Camry")
    page.keyboard.press("Escape")
    expect(panel(page)).to_be_hidden()
    expect(listed(page).last).to_be_focused()
