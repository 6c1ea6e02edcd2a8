"""A step is an SCons action that builds many outputs of a plan, any of which may fail by itself.

SCons builds only the step's record, which succeeds even if shaders fail. An output that has failed then
depends on a node that reports the errors, so that only what needs it fails. `step_nodes.py` has those nodes.
"""

import hashlib
import os
import sys
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, cached_property
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any

from SCons.Errors import convert_to_BuildError
from SCons.Node.FS import File

from shadercc.engine.atomic_files import has_content, write_if_changed
from shadercc.engine.plans.plan import Plan
from shadercc.engine.plans.workspace import changed_during_build
from shadercc.engine.products import ABSENT, NewProducts, Products
from shadercc.engine.store.folder import STORE_FOLDER
from shadercc.engine.store.keys import key_of
from shadercc.errors import ERROR_FORMATS
from shadercc.garbage import collecting_rarely
from shadercc.scons import registry
from shadercc.scons.actions import ShaderAction
from shadercc.scons.housekeeping import written_before
from shadercc.scons.nodes import create_file, subfolder
from shadercc.scons.records import FORMAT, Record, checked_record, opened_record, short_digest, write_record
from shadercc.scons.step_nodes import (
    Failure,
    OutputsExecutor,
    RecordExecutor,
    RecordFile,
    declare_output,
    forward_to_record,
)
from shadercc.scons.workspace import variables_set_by_script

if TYPE_CHECKING:
    from shadercc.engine.engine import BuildResult


_MOST_DIGESTS = 4  # for one file in a record


class Step(ShaderAction):
    def __init__(
        self,
        env: Any,
        message: str,
        subject: str,
        plan: Plan,
        sources: dict[str, PurePath],
        outputs: range,
        kinds: tuple[str, ...],
    ) -> None:
        super().__init__(env, message, subject)
        self.plan, self.outputs, self.kinds = plan, outputs, kinds
        self.sources = sources  # each input's path in the project
        self.folder: Any = None  # with one, `files` has each kind of each output in turn
        self.light_files: list[Any] = []  # those of `files` that are OutputFiles
        self.record: Record | None = None  # once it is known to be current
        self.failed: set[int] = set()
        self.errors = ""
        self.is_local = False  # set by `Local`: its files are not to be taken from a repository
        self.actions_before: list[Any] = []  # from `AddPreAction`
        self.actions_after: list[Any] = []
        self.names: list[str] = []  # the files' paths under the folder
        self._signature = ""
        self._executors: dict[bool, OutputsExecutor] = {}

    @cached_property
    def failure(self) -> Failure:
        return Failure(self)

    def executor_for(self, output: int) -> OutputsExecutor:
        """Returns the executor of an output's light files, which depends on whether it has failed."""
        has_failed = output in self.failed
        if has_failed not in self._executors:
            self._executors.setdefault(has_failed, OutputsExecutor(self, has_failed))
        return self._executors[has_failed]

    def declare_nodes(self, sources: list[Any], folder: Any) -> None:
        plan, self.folder = self.plan, folder
        identity = (self.folder and self.folder.get_internal_path(), self.subject, plan.inputs)
        name = registry.new_record_name(
            PurePath(self.sources[plan.inputs[0].file]).name, identity, plan.targets
        )
        self.declare(
            create_file(RecordFile, subfolder(self.env.fs.Top, f"{STORE_FOLDER}/records"), name), sources
        )
        registry.actions.append(self)
        if self.folder:
            self.node.dir.add_ignore([self.node])  # it is built for its files, which a script may leave out
            self._declare_files()

    def declare(self, node: Any, sources: list[Any]) -> None:
        """Makes the record a target, as a builder would. Its name is new, so there is nothing to check."""
        self.node, node.attributes.action, node.cwd = node, self, self.env.fs.getcwd()
        node.builder_set(self.builder())
        node.env_set(self.env)
        node.add_source(sources)
        node.set_executor(RecordExecutor(self, self.env, [], [node], sources))
        node.attributes.keep_targetinfo = True  # or SCons would store its signatures twice after a build
        node.set_explicit(True)
        node.set_precious()

    def _declare_files(self) -> None:
        for output in self.outputs:
            names = self.plan.file_names(output, self.kinds, self.sources)
            path = names[0].rpartition("/")[0]
            folder = subfolder(self.folder, path)
            for kind, name in zip(self.kinds, names, strict=True):
                self.files.append(declare_output(folder, name[len(path) + 1 :], self, output, kind))
            self.names += names

    def finish_declaring(self) -> None:
        forward_to_record(self)

    @abstractmethod
    def run(self) -> "BuildResult": ...

    def failures(self) -> list[Any]:
        """Returns the nodes that report why its failed outputs have failed."""
        return [self.failure]

    def knows_all_inputs(self) -> bool:
        """Returns whether the signature covers all that the outputs depend on."""
        return True

    def finish(self, has_built: bool) -> None:
        """Runs once its outputs are current, or have failed."""

    def displayed_files(self) -> tuple[list[Any], list[Any]]:
        return self.files or [self.node], self.node.sources

    def signature(self) -> str:
        if not self._signature:
            actions = [each.get_contents(*self.displayed_files(), self.env) for each in self._added_actions()]
            self._signature = key_of(
                FORMAT, self.describe(), self.added_key(), actions, registry.scripts()
            ).hex()
        return self._signature

    def _added_actions(self) -> list[Any]:
        return [*self.actions_before, *self.actions_after]

    def has_commands(self) -> bool:
        return True

    def added_key(self) -> str:
        """Returns a key of what the script has added with `Depends`, and to the environment of commands."""
        added = (each for each in self.node.depends if each not in self.node.ignore)
        parts = [each.get_content_hash() if isinstance(each, File) else each.get_csig() for each in added]
        parts += variables_set_by_script(self.env) if self.has_commands() else ()
        return key_of(*parts).hex() if parts else ""

    def commands_key(self) -> str:
        return os.urandom(16).hex() if self.node.always_build else self.added_key()

    def forget(self) -> None:
        """Forgets the last build's results, since an interactive session builds several times."""
        self.record, self.failed, self.errors, self._signature = None, set(), "", ""

    def is_current(self) -> bool:
        self.forget()
        with checked_record(self._record_path()) as (record, products):
            if not (record and products and record.is_complete and record.signature == self.signature()):
                return False
            if self.knows_all_inputs() and self._files_match(products):
                self.record = record._replace(written={})  # which is large, and needed no more
        return self.record is not None

    def _files_match(self, products: Products) -> bool:
        return all(
            has_content(path, content)
            or (not self.is_local and has_content(node.rfile().get_abspath(), content))
            for node, path, content in self._contents(products, set())
        )

    def _record_path(self) -> str:
        return str(self.node.rfile().get_abspath())

    @contextmanager
    def opened(self) -> Iterator[Products]:
        """Opens the record, to read the step's products."""
        with opened_record(self._record_path()) as (record, products):
            is_ours = self.record and record.digests == self.record.digests
            if not is_ours or record.signature != self.signature():
                raise changed_during_build(self.node.get_internal_path())
            yield products

    def _contents(self, products: Products, failed: set[int]) -> Iterator[tuple[Any, str, bytes]]:
        """Yields the node, the path and the content of each loose file that has not failed."""
        start, read = self.folder and self.folder.get_abspath() + os.sep, products.read
        for node, name in zip(self.files, self.names, strict=True):
            if (own := node.attributes).output not in failed:
                yield node, start + name, read(own.kind, own.output)

    def make(self) -> None:
        self.forget()
        with self._failing_as_a_whole():
            self._make()

    @contextmanager
    def _failing_as_a_whole(self) -> Iterator[None]:
        """Marks every output as failed on an exception, since under -i SCons goes on after one."""
        try:
            yield
        except BaseException:
            self.record, self.failed = None, set(self.outputs)
            raise

    def _make(self) -> None:
        self._run_added(self.actions_before)
        signature, result = self.signature(), self.run()
        products, report, format = result.products, result.report, self.env["SHADERERRORFORMAT"]
        sys.stderr.write(report.text(format, "warning"))
        failed = {each for each in self.outputs if not products.has(self.kinds[0], each)}
        warnings = {each: report.text(each, "warning") for each in ERROR_FORMATS}

        def save_record(is_complete: bool) -> Record:
            folder, written = self.folder and self.folder.get_internal_path(), self._written(products, failed)
            digests = self._digests(products)
            record = Record(signature, registry.scripts(), folder, written, digests, warnings, is_complete)
            write_record(self.node.get_abspath(), record, products)
            return record

        # The record comes first, so that no file is ever written of which there is no record.
        record = save_record(not (failed or self.actions_after))
        self._write_files(products, failed)
        if self.actions_after and not failed:
            self._run_added(self.actions_after)
            for node in self.files:  # the actions may have changed them
                number = products.spool.add(Path(node.get_abspath()).read_bytes())
                products.assign(node.attributes.kind, [node.attributes.output], number)
            record = save_record(True)
        # `failed` comes last, since SCons's other threads act on it.
        self.record, self.errors, self.failed = record, report.text(format, "error"), failed
        self.finish(has_built=True)

    def _run_added(self, actions: Sequence[Any]) -> None:
        for action in actions:
            if status := action(*self.displayed_files(), self.env):
                raise convert_to_BuildError(status)

    def _written(self, products: Products, failed: set[int]) -> dict[str, list[str]]:
        """Returns the digests that each file may have: the new one, and old ones that a failure may leave."""
        digest, written = cache(lambda number: short_digest(products.content(number))), {}
        earlier = written_before[self.folder]
        for node, name in zip(self.files, self.names, strict=True):
            own, before = node.attributes, earlier.get(name, "").split()
            new = [] if own.output in failed else [digest(products.numbers[own.kind][own.output])]
            if digests := new if new == before else list(dict.fromkeys((*new, *before)))[:_MOST_DIGESTS]:
                written[name] = digests
        return written

    def _write_files(self, products: Products, failed: set[int]) -> None:
        for _, path, content in self._contents(products, failed):
            write_if_changed(path, content)

    def _digests(self, products: NewProducts) -> dict[str, str]:
        digests, known = {}, products.spool.digests
        for target in {each // self.plan.shader_count for each in self.outputs}:
            run = self.plan.outputs_of(target)
            for kind in self.kinds:
                numbers = products.numbers[kind][run.start : run.stop]
                joined = b"".join(b"-" if each == ABSENT else known[each] for each in numbers)
                digests[f"{target} {kind}"] = hashlib.sha256(joined).hexdigest()[:32]
        return digests

    def digest(self, target: int, kinds: Sequence[str]) -> str:
        """Returns a digest of all its products of these kinds for one target."""
        return " ".join(self.record.digests[f"{target} {each}"] for each in kinds) if self.record else ""

    @collecting_rarely()
    def take_from_cache(self) -> bool:
        """Writes the loose files from a record that SCons has retrieved. Returns whether it was usable."""
        with checked_record(self.node.get_abspath()) as (record, products):
            if not (record and products) or record.signature != self.signature():
                return False
            self.record = record
            with self._failing_as_a_whole():
                self._write_files(products, set())
        sys.stderr.write(record.warnings[self.env["SHADERERRORFORMAT"]])
        self.finish(has_built=False)
        return True
