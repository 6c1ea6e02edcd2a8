"""The child process of a pool, which runs whole jobs."""

from shadercc.frontends.children.loop import Handler, serve
from shadercc.frontends.children.pipes import take_pipes
from shadercc.garbage import collect_garbage_young


def _prepare() -> Handler:
    from shadercc.engine.workers import jobs

    return jobs.run


if __name__ == "__main__":
    collect_garbage_young()
    serve(take_pipes(), _prepare)
