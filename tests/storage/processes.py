"""Other processes on a store. They are forked from a warm one, so each starts in milliseconds."""

import multiprocessing
import traceback


class Child:
    """Runs `work(report, *arguments)`. Whatever it passes to `report` survives its death."""

    def __init__(self, work, *arguments):
        context = multiprocessing.get_context("fork")
        self._reports, sender = context.Pipe(duplex=False)
        self._process = context.Process(target=_run, args=(work, sender, arguments), daemon=True)
        self._process.start()
        sender.close()

    def next(self):
        assert self._reports.poll(300), "The child hangs."
        failed, report = self._reports.recv()
        assert not failed, report
        return report

    def reports(self):
        """The rest of them, up to its end."""
        found = []
        try:
            while True:
                found.append(self.next())
        except EOFError:
            self._process.join()
        return found

    def kill(self):
        self._process.kill()
        return self.reports()


def _run(work, sender, arguments):
    try:
        work(lambda report: sender.send((False, report)), *arguments)
    except BaseException:
        sender.send((True, traceback.format_exc()))


def together(count, work, *arguments):
    """Runs `work(report, number, *arguments)` in processes that start at once. Gives reports."""
    gate = multiprocessing.get_context("fork").Barrier(count)

    def gated(report, number):
        gate.wait()
        work(report, number, *arguments)

    children = [Child(gated, number) for number in range(count)]
    return [child.reports() for child in children]
