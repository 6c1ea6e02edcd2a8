"""The nodes of a step: its record, its loose files, and the failure on which those that failed depend.

SCons records and compares every dependency once for each target. Here the record does that for all of them,
and a loose file costs next to nothing.
"""

import sys
from abc import abstractmethod
from typing import Any, Protocol

import SCons.Action
import SCons.CacheDir
import SCons.Node
from SCons.Errors import BuildError
from SCons.Executor import Executor
from SCons.Node.FS import File

from shadercc.engine.atomic_files import retry_while_open
from shadercc.errors import OptionError
from shadercc.scons.housekeeping import begin_build
from shadercc.scons.nodes import (
    NO_WORK,
    FilelessNode,
    NewFile,
    NoWorkExecutor,
    create_file,
    do_nothing,
    find_node,
)

_NONE: Any = frozenset()
_NOTHING: list[Any] = []  # it stays empty, since an OutputFile passes dependencies on to its record
_COMPARES_CONTENT_AS_A_TARGET = 5  # an index into SCons's table of deciders


class StepView(Protocol):
    """What the nodes use of their step. `steps.Step` implements it."""

    env: Any
    node: Any
    subject: str
    files: list[Any]
    light_files: list[Any]
    failed: set[int]
    errors: str
    is_local: bool
    actions_before: list[Any]
    actions_after: list[Any]

    def executor_for(self, output: int) -> "OutputsExecutor": ...
    def failures(self) -> list[Any]: ...
    def knows_all_inputs(self) -> bool: ...
    def is_current(self) -> bool: ...
    def take_from_cache(self) -> bool: ...
    def finish(self, has_built: bool) -> None: ...


class RecordFile(NewFile):
    """A step's record. Its own content determines whether it is current.

    SCons's signatures are not reliable after a kill, or after `-i`. They serve only --debug=explain, so they
    are left as they are while the record is current.
    """

    __slots__ = ()

    def children(self, scan: bool = True) -> Any:
        begin_build(self.fs)
        return super().children(scan)

    def scan(self: Any) -> None:
        """Scans without caching, since a generated include may have been built since the last scan.

        That also turns off --implicit-cache, which would miss a new include that shadows another.
        """
        if self.implicit is None:
            self.implicit, self.implicit_set = list[Any](), set[Any]()
            self._children_reset()
            self.add_to_implicit(self.attributes.action.dependencies())

    def get_found_includes(self, env: Any, scanner: Any, path: Any) -> Any:
        """Returns the includes for --debug=includes."""
        return scanner(self, env, path) if scanner else []

    def is_up_to_date(self) -> bool:
        step: StepView = self.attributes.action
        is_current = step.is_current()
        if not is_current or any(map(_has_new_time, self.children())):
            self.changed()  # this has SCons sign the sources, or it would store old signatures with new times
        if is_current:
            step.finish(has_built=False)
        return is_current

    def prepare(self) -> None:
        if self.state != SCons.Node.up_to_date:
            super().prepare()

    def get_cachedir_bsig(self) -> str:
        return str(self.attributes.action.signature() + self.name[-8:])

    def retrieve_from_cache(self) -> bool:
        step: StepView = self.attributes.action
        if not (step.knows_all_inputs() and super().retrieve_from_cache()):
            return False
        return not SCons.Action.execute_actions or step.take_from_cache()

    def push_to_cache(self) -> None:
        if not self.attributes.action.failed and self.attributes.action.knows_all_inputs():
            super().push_to_cache()

    def visited(self: Any) -> None:
        self.nocache = self.nocache or bool(self.attributes.action.failed)  # for --cache-force
        if self.state == SCons.Node.executed or SCons.CacheDir.cache_force:
            super().visited()

    def set_state(self: Any, state: int) -> None:
        """Resets the step with its record, since --interactive resets only the nodes that it builds."""
        if state == SCons.Node.no_state:
            self.attributes.action.forget()
            for each in self.attributes.action.files:
                each.state = state
                each.clear()
        self.state = state

    make_ready = release_target_info = do_nothing


def _has_new_time(node: Any) -> bool:
    """Returns whether a dependency may have changed since SCons last saved its signatures."""
    if not isinstance(node, File):
        return True
    return bool(getattr(node.get_stored_info().ninfo, "timestamp", None) != node.get_timestamp())


class RecordExecutor(Executor):  # type: ignore[misc]  # SCons has no type stubs
    __slots__ = ()

    def get_action_targets(self) -> Any:
        """Returns the record. SCons would get it by way of $TARGETS, which is slow."""
        return self.batches[0].targets


class _ForwardsActions:
    """Passes `AddPreAction` and `AddPostAction` from a file's executor on to the step."""

    __slots__ = ()
    _step: StepView

    def add_pre_action(self, action: Any) -> None:
        self._step.actions_before.append(action)

    def add_post_action(self, action: Any) -> None:
        self._step.actions_after.append(action)


class OutputsExecutor(_ForwardsActions, NoWorkExecutor):
    """Has SCons deal with a step's good files in one task, and with its failed ones in another."""

    __slots__ = ("_has_failed", "_step")

    def __init__(self, step: StepView, has_failed: bool) -> None:
        super().__init__([], step.env, [{}], step.light_files, step.node.sources)
        self._step, self._has_failed = step, has_failed

    def get_all_targets(self) -> Any:
        files, failed = self._step.light_files, self._step.failed
        return [e for e in files if (e.attributes.output in failed) == self._has_failed] if failed else files

    def get_all_children(self) -> list[Any]:
        return [self._step.node, *(self._step.failures() if self._has_failed else ())]


class ForwardsToRecords:
    """Passes `Depends` and the like from the nodes that a builder returned on to the steps' records."""

    __slots__ = ()

    @abstractmethod
    def records(self) -> list[Any]: ...

    def add_dependency(self, depend: Any) -> None:
        for each in self.records():
            each.add_dependency(depend)

    def add_prerequisite(self, prerequisite: Any) -> None:
        for each in self.records():
            each.add_prerequisite(prerequisite)

    def add_ignore(self, depend: Any) -> None:
        for each in self.records():
            each.add_ignore(depend)

    def set_always_build(self, always_build: bool = True) -> None:
        for each in self.records():
            each.set_always_build(always_build)

    def set_nocache(self, nocache: bool = True) -> None:
        for each in self.records():
            each.set_nocache(nocache)


def declare_output(folder: Any, name: str, step: StepView, output: int, kind: str) -> Any:
    """Returns the node of a loose file: an OutputFile, unless the script has named the file already."""
    if (node := find_node(folder, name)) is None:
        node = create_file(OutputFile, folder, name)
        node.builder, node.is_explicit, node.env = NO_WORK, True, step.env
        node.sources, node.sources_set = step.node.sources, step.node.sources_set
        node.changed_since_last_build = _COMPARES_CONTENT_AS_A_TARGET
        # Empty containers would be half of its memory, and of the cycle collector's work.
        node.depends_set = node.ignore_set = node.waiting_s_e = _NONE
        node.depends = node.ignore = node._path_elements = _NOTHING
        step.light_files.append(node)
    elif node.has_builder():
        raise OptionError(f"{node} would be made twice; give one call its own SHADEROUT, or use variants")
    else:
        _declare_ordinary_file(node, step, output)
    attributes = node.attributes
    attributes.step, attributes.output, attributes.kind = step, output, kind
    return node


def _declare_ordinary_file(node: Any, step: StepView, output: int) -> None:
    """Makes an existing File an ordinary target, whose action does nothing since the step has written it."""
    node.must_be_same(File)
    NO_WORK(step.env, [node], [_OutputStatus(step, output, node)])
    node.set_executor(_OrdinaryFileExecutor(step, node))
    node.set_precious()


def forward_to_record(step: StepView) -> None:
    """Passes on to a step's record what the scripts have set on its files without calling our methods."""
    record = step.node
    for node in step.files:
        if node.side_effects:
            record.side_effects += [each for each in node.side_effects if each not in record.side_effects]
            node.side_effects = []
        if not isinstance(node, OutputFile):
            record.add_dependency(node.depends)
            record.add_prerequisite(list(node.prerequisites or ()))
            record.add_ignore(node.ignore)
            record.always_build |= bool(node.always_build)
            record.nocache |= bool(node.nocache)
            step.is_local |= bool(node._local)
            node.set_nocache()  # the cache has the record instead


class _OrdinaryFileExecutor(_ForwardsActions, Executor):  # type: ignore[misc]
    __slots__ = ("_step",)

    def __init__(self, step: StepView, node: Any) -> None:
        super().__init__(NO_WORK.action, step.env, [{}], [node], node.sources)
        self._step = step


class _OutputStatus(FilelessNode):
    """The source of a loose file that is an ordinary File. It fails with its output, and changes with it."""

    def __init__(self, step: StepView, output: int, file: Any) -> None:
        super().__init__(f"the shader for {file.get_internal_path()}", step.env)
        self._step, self._output = step, output
        self.Decider(_was_rebuilt)

    def children(self, scan: bool = True) -> list[Any]:
        return self._step.executor_for(self._output).get_all_children()


def _was_rebuilt(dependency: Any, *_: object) -> bool:
    return bool(dependency.state != SCons.Node.up_to_date)


class OutputFile(ForwardsToRecords, NewFile):
    """A loose file that costs SCons little: it has no signature of its own, and follows its step's record."""

    __slots__ = ()

    def records(self) -> list[Any]:
        return [self.attributes.step.node]

    def set_local(self) -> None:
        self.attributes.step.is_local = True

    def get_executor(self, create: bool = True) -> Any:
        attributes = self.attributes
        return attributes.step.executor_for(attributes.output)

    def children(self, scan: bool = True) -> Any:
        return self.get_executor().get_all_children()

    all_children = children

    def is_up_to_date(self) -> bool:
        return bool(self.attributes.step.node.state == SCons.Node.up_to_date)

    def retrieve_from_cache(self) -> bool:
        return False

    def get_ninfo(self: Any) -> Any:
        """Computes the signature only when a dependent needs it, whose decider may use content or time."""
        if self.ninfo is None:
            self.ninfo = ninfo = self.new_ninfo()
            ninfo.update(self)
        return self.ninfo

    def get_max_drift_csig(self) -> None:
        """Keeps SCons from trusting an old signature just because the time is the same."""

    def built(self) -> None:
        for parent in self.waiting_parents:
            for each in (parent, *getattr(parent, "target_peers", ())):
                each.implicit = None  # as SCons does, so that they are scanned again
        self.clear()

    def clear(self: Any) -> None:
        self.clear_memoized_values()
        self.ninfo = self.includes = None
        if hasattr(self, "cachedir_csig"):
            del self.cachedir_csig

    def remove(self) -> Any:
        return retry_while_open(self.get_abspath(), super().remove)

    explain = make_ready = prepare = push_to_cache = visited = release_target_info = postprocess = do_nothing


class Failure(FilelessNode):
    """Prints a step's errors and fails. Only the outputs that have failed depend on it."""

    def __init__(self, step: StepView) -> None:
        super().__init__(step.subject.partition(" ")[2], step.env)
        self._step = step

    def is_up_to_date(self) -> bool:
        return False

    def build(self, **_: object) -> None:
        sys.stderr.write(self._step.errors)
        raise BuildError(self, f"{self._step.subject} failed")
