"""The IR's two forms, its dump and its checker."""

import pytest

from shadercc.ir.check import check
from shadercc.ir.dump import dump
from shadercc.ir.nodes import InvalidIRError
from shadercc.ir.ops import Op
from shadercc.ir.prune import prune
from shadercc.ir.rewrite import at_start, rewrite
from shadercc.ir.statements import walk_statements, walk_with_expressions
from shadercc.ir.types import FLOAT
from shadercc.ir.values import constant
from shadercc.lift.entry import lift
from shadercc.lift.index import Index
from shadercc.passes.runner import call, run_passes
from shadercc.passes.shaping.declare_locals import declare_locals
from shadercc.passes.shaping.inline import inline_values
from shadercc.spirv.reader import read_module
from tests.support.shaders import kernel


@pytest.fixture
def shader():
    body = """%x = OpLoad %int %at_0 %big = OpUGreaterThan %bool %x %int_2
    OpSelectionMerge %done None OpBranchConditional %big %then %done
    %then = OpLabel OpStore %at_1 %x OpBranch %done %done = OpLabel"""
    index = Index(read_module(kernel(body, annotations='OpName %data "data"').encode(), "a"))
    return lift(index, index.entry_point(None))


def test_dump(shader):
    assert dump(shader).splitlines() == [
        "compute shader main",
        "struct",
        "  _: array<int, 8> [offset=0, stride=4]",
        "storage_buffer @data.0: struct [source=0.0]",
        "function main() -> void",
        "  %1: int = access @data.0, 0, 0",
        "  %2: int = load %1",
        "  %3: uint = bitcast %2",
        "  %4: bool = gt %3, 2",
        "  if %4",
        "    then:",
        "      %5: int = access @data.0, 0, 1",
        "      store %5, %2",
        "  return",
    ]


def test_a_clone_shares_no_nodes(shader):
    clone = shader.clone()
    assert dump(clone) == dump(shader)
    assert {*clone.nodes(), *clone.globals}.isdisjoint({*shader.nodes(), *shader.globals})


def test_the_checker_finds_a_value_out_of_scope(shader):
    check(shader)
    shader.entry.body.insert(3, shader.entry.body.pop(1))
    with pytest.raises(InvalidIRError, match="out of scope"):
        check(shader)


def test_the_checker_finds_a_wrong_type(shader):
    shader.entry.body[3].args[1] = constant(FLOAT, 2)
    with pytest.raises(InvalidIRError, match="wrong types"):
        check(shader)


def test_walks_of_the_ssa_form_refuse_statements(shader):
    inline_values(shader)
    check(shader)
    for misuse in (
        lambda: list(shader.nodes()),
        lambda: shader.find(Op.STORE),
        lambda: prune(shader),
        shader.clone,
    ):
        with pytest.raises(InvalidIRError, match="would miss the expressions"):
            misuse()
    with pytest.raises(InvalidIRError, match="would miss the expressions"):
        rewrite(shader, {Op.STORE: lambda builder, node: None})


def test_find_gives_the_nodes_of_a_walk_in_its_order(shader):
    ops = (Op.ACCESS, Op.IF, Op.RETURN)
    assert [each.op for each in shader.find(*ops)] == [Op.ACCESS, Op.IF, Op.ACCESS, Op.RETURN]
    assert shader.find(*ops) == [each for each in shader.nodes() if each.op in ops]


def test_the_walk_of_statements_finds_every_node_of_the_ssa_form(shader):
    nodes = set(shader.nodes())
    inline_values(shader)
    assert set(walk_statements(shader.entry.body)) < nodes == set(walk_with_expressions(shader.entry.body))


def test_the_checker_finds_an_expression_in_the_ssa_form(shader):
    shader.entry.body.pop(2).inline = True
    with pytest.raises(InvalidIRError, match="does not belong in the SSA form"):
        check(shader)


def test_the_checker_finds_a_variable_outside_its_declaration(shader):
    with at_start(shader) as builder:
        builder.store(builder.local(FLOAT, "x"), constant(FLOAT, 1))
        builder.store(builder.local(FLOAT, "y"), builder.load(builder.block[0].args[0]))
    run_passes(shader, [call(inline_values), call(declare_locals)])
    del shader.entry.body[0]
    with pytest.raises(InvalidIRError, match="out of scope"):
        check(shader)


@pytest.mark.parametrize(
    ("passes", "message"),
    [
        ([declare_locals], "declare_locals takes the statement form, but the shader is in the SSA form"),
        ([inline_values, prune], "prune takes the SSA form, but the shader is in the statement form"),
    ],
)
def test_a_pass_gets_only_the_form_that_it_takes(shader, passes, message):
    with pytest.raises(InvalidIRError, match=message):
        run_passes(shader, [call(each) for each in passes])


def test_the_checker_names_the_pass_that_broke_the_ir(shader):
    def drop_a_load(shader):
        del shader.entry.body[1]

    with pytest.raises(InvalidIRError, match="after drop_a_load, in main: BITCAST"):
        run_passes(shader, [call(prune), call(drop_a_load)])
