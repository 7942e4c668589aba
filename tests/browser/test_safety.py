import pytest
from playwright.sync_api import expect

from nowthen.storage import tokens
from nowthen.store import shared
from tests.server.serving import bearer

MARKUP = "<script>alert(1)</script><img src=x onerror=alert(2)>"


def sign_in(page, secret):
    page.get_by_label("Token").fill(secret)
    page.get_by_role("button", name="Sign in").click()


@pytest.fixture
def token(store, cars, refusals):
    """Makes the server ask for a token. This one may only read, and only `default`."""
    refusals.add("401")
    store.brain("private").remember("The office is in Graz")
    return bearer(store, brains=["default"], write=False)["Authorization"].removeprefix("Bearer ")


def test_markup_in_a_memory_is_shown_as_text_on_every_page(page, store, url):
    requested, brain = [], store.brain(MARKUP)
    text = f"My favourite snippet is {MARKUP}"
    brain.remember(text, key=MARKUP, source=MARKUP, kind="preference", metadata={MARKUP: MARKUP})
    brain.goals.add(f"Publish {MARKUP}")
    page.on("request", lambda request: requested.append(request.url))
    assert "script-src 'self';" in page.goto("/").headers["content-security-policy"]
    main = page.get_by_role("main")

    page.get_by_label("Brain").select_option(MARKUP)
    page.get_by_role("link", name=text).click()
    expect(page.get_by_role("dialog").get_by_role("heading", level=2)).to_have_text(text)
    expect(main.locator("script, img")).to_have_count(0)
    for name, field, typed in (
        ("Profile", None, None),
        ("Goals", None, None),
        ("Ask", "Question", "What is my favourite snippet?"),
        ("Chat", "Message", f"Remember that I like {MARKUP}"),
    ):
        page.get_by_role("navigation").get_by_role("link", name=name).click()
        expect(page.get_by_role("heading", level=1)).to_have_text(name)
        if field:
            page.get_by_label(field).fill(typed)
            page.keyboard.press("Enter")
        expect(main).to_contain_text(MARKUP)
        expect(page.locator("[aria-busy]")).to_have_count(0)
        expect(main.locator("script, img")).to_have_count(0)
    assert [address for address in requested if not address.startswith(url)] == []


def test_a_token_opens_only_what_it_allows_until_signing_out(page, token):
    page.goto("/")
    sign_in(page, "wrong")
    expect(page.get_by_role("alert")).to_contain_text("not known here")
    sign_in(page, token)
    page.get_by_role("link", name="I drive a Tesla").click()
    expect(page.get_by_role("dialog")).to_contain_text("History")
    expect(page.get_by_role("main").get_by_role("button")).to_have_text(["✕"])
    expect(page.get_by_label("Brain").get_by_role("option")).to_have_text(["default", "Another…"])
    assert token not in page.url
    page.reload()
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    expect(page.locator("body")).not_to_contain_text("Tesla")


def test_a_revoked_token_leads_back_to_signing_in(page, store, token):
    bearer(store, "another")
    page.goto("/")
    sign_in(page, token)
    expect(page.locator(".row")).to_have_count(2)
    tokens.revoke(shared(store).database, "test")
    page.get_by_label("status").select_option("replaced")
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
