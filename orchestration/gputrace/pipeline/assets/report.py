"""The report, downstream of the published warehouse."""

import dagster as dg

from gputrace.pipeline.assets.describe import WAREHOUSE
from gputrace.pipeline.assets.resource import as_failure


def report_asset() -> dg.AssetsDefinition:
    @dg.asset(
        deps=[WAREHOUSE],
        group_name="published",
        required_resource_keys={"build"},
        config_schema={"price": dg.Field(float, is_required=False, description="Dollars for a GPU-hour.")},
        description="The findings, the data quality page and the data dictionary, under <home>/reports/.",
    )
    def report(context):  # type: ignore[no-untyped-def]  # Dagster reads annotations as inputs
        from gputrace.reports.site import write_site

        build = context.resources.build
        with as_failure():
            build.publish()
            index = write_site(build.home, **context.op_config)
        return dg.MaterializeResult(metadata={"path": dg.MetadataValue.path(index)})

    return report
