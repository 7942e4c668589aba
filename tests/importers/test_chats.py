import json

import pytest

from nowthen import InputError
from nowthen.importers import import_files, json_stream
from tests.importers.samples import (
    MARCH,
    MCP,
    as_lines,
    chatgpt,
    claude,
    claude_code,
    mem0,
    node,
)


def texts(brain):
    return [source.text for source in brain.sources()]


def test_two_good_conversations_land_a_malformed_one_is_reported_and_unrelated_json_is_refused(
    saved, cli, brain
):
    branched = chatgpt("home", "Hello.", "Hello! Where do you live?", "I live in Leeds.")
    branched["mapping"] |= node("dead", "home-1", "I live in York.", at=MARCH + 99)
    malformed = {"id": "broken", "title": "Broken", "mapping": "oops"}
    export = saved("conversations.json", [chatgpt("bees", "I keep bees."), malformed, branched])
    unrelated = saved("package.json", {"name": "left-pad", "version": "1.0.0"})

    first, second = (json.loads(cli("import", export, "--json").stdout) for _ in range(2))

    assert (first["conversations"], first["imported"]) == (2, 4)
    assert first["problems"] == [
        f"{export}, item 2 ('Broken'): the conversation has no tree of messages."
    ]
    assert (second["imported"], second["skipped"]["imported before"]) == (0, 4)
    for _ in range(2):
        refusal = cli("import", unrelated, code=2).stderr
        assert "not JSON of a known kind" in refusal and "Nothing was imported" in refusal
    assert len(texts(brain)) == 4
    assert "I live in Leeds." in texts(brain) and "I live in York." not in texts(brain)


def test_a_turn_keeps_its_time_role_conversation_and_source(imported, brain):
    imported(
        "any-name.txt", {"conversations": [chatgpt("bees", "I keep bees.", "I live in Ghent.")]}
    )

    user, assistant = brain.sources()
    assert (user.role, user.conversation, user.label) == ("user", "bees", "ChatGPT: Bees")
    assert (assistant.role, assistant.said_at.timestamp()) == ("assistant", MARCH + 1)
    assert [memory.text for memory in brain.memories()] == ["I keep bees."]


def test_only_what_was_said_in_chatgpt_is_imported(imported, brain):
    hidden = {"is_visually_hidden_from_conversation": True}
    speech = [{"asset_pointer": "file"}, {"content_type": "audio_transcription", "text": "I row."}]
    instructions = {"content_type": "user_editable_context", "user_profile": "I am a nurse."}
    talk = chatgpt("talk") | {"current_node": "e"}
    talk["mapping"] |= node("a", "root", "Hidden words.", metadata=hidden)
    talk["mapping"] |= node("b", "a", "search(bees)", "assistant", recipient="browser")
    talk["mapping"] |= node("c", "b", "Results.", "tool")
    talk["mapping"] |= node("d", "c", "", content=instructions)
    talk["mapping"] |= node("e", "d", speech, at=None)
    private = chatgpt("private", "I have a secret.") | {"is_do_not_remember": True}

    report = imported("conversations.json", [talk, private])

    assert [(s.text, s.said_at.timestamp()) for s in brain.sources()] == [("I row.", MARCH)]
    assert report.skipped == {
        "hidden, system and tool messages": 3,
        "custom instructions": 1,
        "conversations marked as not to be remembered": 1,
    }


def test_with_no_current_node_the_latest_branch_is_taken_and_a_cycle_ends(imported, brain):
    talk = chatgpt("talk", "I keep bees.") | {"current_node": None}
    talk["mapping"] |= node("early", "root", "I keep wasps.", at=MARCH - 5)
    loop = chatgpt("loop", "I row.", "Good.")
    loop["mapping"]["loop-0"]["parent"] = "loop-1"

    imported("conversations.json", [talk, loop])

    assert texts(brain) == ["I keep bees.", "I row.", "Good."]


def test_a_claude_message_is_taken_once_and_without_its_thinking(imported, brain):
    old = claude("old", "I row.")
    del old["chat_messages"][0]["content"]

    report = imported("conversations.json", [claude("empty"), claude("bees", "I keep bees."), old])

    assert texts(brain) == ["I keep bees.", "I row."]
    assert report.skipped == {"empty conversations": 1}


def test_a_chat_without_times_is_undated_and_not_from_today(imported, said):
    talk = claude("bees", "I keep bees.")
    del talk["chat_messages"][0]["created_at"]

    imported("conversations.json", [talk])

    assert said() == [(None, "I keep bees.")]


def test_what_claude_code_put_in_the_users_mouth_is_left_out(imported, brain):
    own = claude_code("1", "<system-reminder>I am\nClaude.</system-reminder>I like <b> tags.")
    lines = [
        {"type": "file-history-snapshot", "snapshot": {}},
        own,
        own,
        claude_code("2", [{"type": "tool_result", "content": "I live in Ghent."}]),
        claude_code("3", "<command-name>/init</command-name><command-args></command-args>"),
        claude_code("4", "[Request interrupted by user]"),
        *(
            claude_code(f, "I fly.", **{f: True})
            for f in ("isMeta", "isCompactSummary", "isSidechain")
        ),
    ]

    imported("session.jsonl", as_lines(lines))

    assert [(s.text, s.label) for s in brain.sources()] == [
        ("I like <b> tags.", "Claude Code: atlas")
    ]


def test_a_transcript_that_has_grown_adds_only_its_new_lines(imported, brain):
    whole = as_lines([claude_code("1", "I keep bees."), claude_code("2", "I live in Leeds.")])

    early, late = imported("session.jsonl", whole[:-20]), imported("session.jsonl", whole)

    assert early.problems[0].endswith("line 2: it is cut off.")
    assert (early.imported, late.imported) == (1, 1)
    assert texts(brain) == ["I keep bees.", "I live in Leeds."]


def test_an_mcp_file_gives_undated_memories_that_name_their_entity(imported, brain):
    imported("memory.json", as_lines(MCP))

    memories = list(brain.memories(status="all"))
    assert [memory.text for memory in memories] == ["Ilka Varga: Keeps bees", "User works at Acme."]
    assert {(m.sources[0].dated, m.sources[0].role) for m in memories} == {(False, "agent")}


def test_one_mem0_user_goes_to_the_chosen_brain_with_dates_and_metadata(imported, store, said):
    tea = mem0("Likes tea", at=None) | {"metadata": {"topic": "food"}}

    imported("mem0.json", {"results": [mem0("User lives in Leeds"), tea]})

    assert store.brains() == ["default"]
    assert said() == [("2026-03-01", "User lives in Leeds"), (None, "Likes tea")]
    assert list(store.brain().sources())[1].metadata == {"topic": "food"}


def test_several_mem0_users_never_share_a_brain(imported, store):
    export = [mem0("Lives in Leeds"), mem0("Lives in York", user="ben")]

    with pytest.raises(InputError, match="'ana', 'ben', and none is 'cy'"):
        imported("mem0.json", export, brain="cy")
    assert imported("mem0.json", export, brain="ben").brains == ["ben"]
    assert imported("mem0.json", export).brains == ["ana"]

    held = {name: texts(store.brain(name)) for name in store.brains()}
    assert held == {"ana": ["Lives in Leeds"], "ben": ["Lives in York"]}


@pytest.mark.parametrize(
    "export",
    [
        [mem0(f"Owns locker {number}") for number in range(20)],
        {"results": [mem0("Likes tea")], "next": "page=2"},
    ],
)
def test_one_page_of_a_mem0_export_gets_a_warning(imported, export):
    [warning] = imported("mem0.json", export, dry_run=True).warnings
    assert "one page" in warning


def test_half_an_emoji_a_nul_and_a_nan_do_not_lose_the_export(imported, brain):
    talk = chatgpt("bees", "I keep bees \ud83d\x00") | {"weight": float("nan")}

    imported("conversations.json", [talk])

    assert texts(brain) == ["I keep bees \ufffd\ufffd"]


@pytest.mark.parametrize("chunk", [1, 7, 64])
def test_records_are_the_same_wherever_a_read_ends(saved, monkeypatch, chunk):
    records = [chatgpt("bees", 'Café 🐝 \\ " ]'), -12345.678e9, None, True, "x" * 100]
    path = saved("a.json", json.dumps({"count": 123456, "results": records}, indent=1))
    monkeypatch.setattr(json_stream, "CHUNK", chunk)

    with path.open() as text:
        assert [record for _, record in json_stream.document(text)] == records


def test_a_cut_off_export_says_what_landed_and_the_whole_one_adds_the_rest(saved, store, brain):
    whole = json.dumps([chatgpt("bees", "I keep bees."), chatgpt("home", "I live in Leeds.")])

    with pytest.raises(InputError, match=r"(?s)cut off at line 1.*Imported so far: 1\b"):
        import_files(store, saved("conversations.json", whole[:-40]))
    import_files(store, saved("conversations.json", whole))

    assert texts(brain) == ["I keep bees.", "I live in Leeds."]
