import itertools

from gputrace import progress


def test_long_work_says_how_much_time_is_left_and_short_work_says_nothing(monkeypatch, capsys):
    with progress.step_progress("transforming", 4) as advance:
        advance(1)
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(progress, "time", type("Clock", (), {"monotonic": itertools.count(0, 60).__next__}))
    with progress.step_progress("transforming", 4) as advance:
        for steps in (1, 2, 1):
            advance(steps)
    assert capsys.readouterr().err.splitlines() == [
        "  transforming, 25% done, about 3 min left",
        "  transforming, 75% done, about 40 s left",
    ]


def test_the_first_few_steps_give_no_time_left(monkeypatch, capsys):
    monkeypatch.setattr(progress, "time", type("Clock", (), {"monotonic": itertools.count(0, 60).__next__}))
    with progress.step_progress("transforming", 100) as advance:
        advance(1)
    assert capsys.readouterr().err == "  transforming, 1% done\n"
