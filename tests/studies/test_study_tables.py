"""The studies in the warehouse: made on request, checked, and never left out of date."""

import dagster as dg
import pytest

from gputrace.build.load import Settings
from gputrace.build.steps import Build
from gputrace.checks.results import ChecksFailed
from gputrace.defs.definitions import definitions_for
from gputrace.home.layout import Home
from gputrace.studies import tables
from support.homes import build, cli, finish, rows
from support.runs import checks, instance_of, materialized
from support.traces import HELIOS_LOG, helios_folder

STUDIED = "select source, count(*) from marts.replay_summary group by source order by source"


@pytest.mark.usefixtures("quick_report")
@pytest.mark.slow
def test_studies_are_made_on_request_and_taken_out_once_their_source_changes(home):
    assert rows(home, STUDIED) == []
    definitions = definitions_for(Home(home))
    assert (
        dg.AssetKey(["marts", "replay_summary"])
        not in definitions.resolve_job_def("refresh").asset_layer.selected_asset_keys
    )
    with instance_of(home) as instance:
        run_id = definitions.resolve_job_def("studies").execute_in_process(instance=instance).run_id
        assert materialized(instance, run_id)["marts/replay_summary"]["dagster/row_count"] == 10
        assert checks(instance, run_id)["marts/replay_summary", "every_gpu_job_is_studied"].passed
    assert "Nothing to do" in cli("build", "--studies", "--home", home).err

    helios_folder(home / "input" / "helios", HELIOS_LOG.replace("ann", "eve"))
    build(home)
    assert rows(home, STUDIED) == [("philly", 5)]
    assert rows(home, "select distinct source from audit.check_results where table_name = 'job_predictions'") == [
        ("philly",)
    ]
    assert "The studies of helios were out of date" in cli("status", "--home", home).out


def test_a_study_that_repeats_a_job_is_not_published(home, monkeypatch):
    whole = tables.job_predictions
    monkeypatch.setattr(
        tables, "job_predictions", lambda *args: (t for found in whole(*args) for t in (found, found[:1]))
    )
    with (
        Build.open(Home(home), Settings()) as opened,
        pytest.raises(ChecksFailed, match="job_predictions_has_its_grain"),
    ):
        opened.request_studies()
        finish(opened)
    assert rows(home, STUDIED) == []


def test_the_papers_tables_are_listed_but_not_compared_on_synthetic_data(demo_home):
    sql = "select published, ours, status from audit.published_figures where figure = 'Venus: sjf mean_completion_s'"
    assert rows(demo_home, sql) == [(21095, None, "not_checked")]
