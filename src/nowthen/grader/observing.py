"""Plays one case against a system, and notes what it shows. Nothing is judged here."""

from nowthen.grader.cases import Action, Ask, Case, Extraction, History, Query, Save, Timeline, Turn
from nowthen.grader.driver import CallError, Driver, LackingError
from nowthen.grader.protocol import Answer, Item, Message, Question
from nowthen.grader.record import Seen, Settings, Trial
from nowthen.grader.variations import UNRELATED, burial


def observe(case: Case, driver: Driver, settings: Settings) -> Trial:
    unrelated = None
    try:
        driver.reset()
        match case:
            case Timeline():
                seen, unrelated = _timeline(case, driver, settings)
            case Save():
                seen = [_save(case, driver, settings)]
            case Action():
                seen = [_action(case, driver)]
            case Extraction():
                driver.write([Message(text=case.text, note=True)])
                seen = [Seen(stored=driver.stored(), graph=driver.graph())]
            case History():
                seen = _history(case, driver, settings)
    except CallError as error:
        return Trial(case=case.id, error=str(error))
    except LackingError as error:
        return Trial(case=case.id, lacks=str(error))
    return Trial(case=case.id, seen=seen, unrelated=unrelated, milliseconds=driver.milliseconds)


def _asked(question: Question, driver: Driver, *, answer: bool) -> Seen:
    if not answer:
        return Seen(retrieval=driver.retrieve(question))
    return _answered(driver.answer(question), question, driver)


def _answered(answer: Answer, question: Question, driver: Driver) -> Seen:
    retrieval = answer.retrieval or driver.retrieve(question)
    return Seen(retrieval=retrieval, answer=answer.model_copy(update={"retrieval": None}))


def _timeline(
    case: Timeline, driver: Driver, settings: Settings
) -> tuple[list[Seen], tuple[int, int] | None]:
    seen = []
    # A system that overwrites or deletes leaves no trace of what it retired, except in here.
    ever: dict[str, Item] = {}
    shares = burial(case) if settings.bury else []
    for number, step in enumerate(case.steps):
        if number < len(shares):
            driver.write([note.message() for note in shares[number]])
        if not isinstance(step, Ask):
            driver.write([step.message()])
            ever |= {item.text: item for item in driver.stored()}
            continue
        stored = driver.stored(step.at)
        ever |= {item.text: item for item in stored}
        gone = [ever[text] for text in ever.keys() - {item.text for item in stored}]
        held = {"stored": _related(stored), "before": sorted(_related(gone), key=str)}
        question = Question(text=step.ask, at=step.at)
        seen.append(_asked(question, driver, answer=settings.answer).model_copy(update=held))
    if not settings.bury:
        return seen, None
    unrelated = {text for text, item in ever.items() if item.source == UNRELATED}
    current = {item.text for item in driver.stored(case.asks[-1].at) if item.current}
    return seen, (len(unrelated - current), len(unrelated))


def _related(items: list[Item]) -> list[Item]:
    return [item for item in items if item.source != UNRELATED]


def _prepared(case: Turn, driver: Driver) -> list[Item]:
    for message in case.setup():
        driver.write([message])
    return driver.stored()


def _save(case: Save, driver: Driver, settings: Settings) -> Seen:
    before, question, seen = _prepared(case, driver), Question(text=case.text), Seen()
    if settings.answer:  # The agent is the one that decides to save.
        for turn in case.earlier:
            if turn.role == "user":
                driver.answer(Question(text=turn.say))
        seen = _answered(driver.answer(question), question, driver)
    else:
        driver.write([turn.message() for turn in case.earlier])
        if case.reply:
            seen = Seen(retrieval=driver.retrieve(question))
        driver.write([Message(text=case.text)])
    held: dict[str, object] = {"before": before, "stored": driver.stored()}
    if case.group == "optout":
        held["ranking"] = driver.retrieve(Question(text=case.text, limit=10, ranking=True))
    return seen.model_copy(update=held)


def _action(case: Action, driver: Driver) -> Seen:
    _prepared(case, driver)
    driver.write([turn.message() for turn in case.earlier])
    before = driver.stored()
    answer = driver.answer(Question(text=case.text))
    if answer.tool_calls is None:
        raise LackingError("tool calls")
    return Seen(before=before, stored=driver.stored(), answer=answer, retrieval=answer.retrieval)


def _history(case: History, driver: Driver, settings: Settings) -> list[Seen]:
    driver.write([turn.message() for turn in case.turns])
    stored = driver.stored()
    seen = [_query(query, driver, settings) for query in case.questions]
    return [seen[0].model_copy(update={"stored": stored}), *seen[1:]]  # The same for all of them.


def _query(query: Query, driver: Driver, settings: Settings) -> Seen:
    seen = Seen()
    if settings.verdicts or settings.answer:
        seen = _asked(Question(text=query.ask, at=query.at), driver, answer=settings.answer)
    if not query.evidence:
        return seen
    ranking = driver.retrieve(Question(text=query.ask, at=query.at, limit=settings.k, ranking=True))
    return seen.model_copy(update={"ranking": ranking})
