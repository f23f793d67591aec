"""Runs Dagster's web server behind `OwnerOnly`, which Dagster's command cannot add. Arguments: WORKSPACE HOST PORT."""

import sys

import dagster as dg
import uvicorn
from dagster._core.workspace.context import WorkspaceProcessContext
from dagster._core.workspace.load_target import WorkspaceFileTarget
from dagster_webserver.app import create_app_from_workspace_process_context

from gputrace.defs.owner_only import OwnerOnly


def serve(workspace: str, host: str, port: str) -> None:
    with (
        dg.DagsterInstance.get() as instance,
        WorkspaceProcessContext(instance, WorkspaceFileTarget([workspace]), version=dg.__version__) as context,
    ):
        app = OwnerOnly(create_app_from_workspace_process_context(context))
        # Ignore proxy headers, or another user could forge one to pose as the owner's connection.
        uvicorn.run(
            app, host=host, port=int(port), proxy_headers=False, log_level="warning", timeout_graceful_shutdown=2
        )


if __name__ == "__main__":
    serve(*sys.argv[1:])
