"""Modules that are extreme in one way each. Those that run read d[0], and write their result to d[1]."""

from tests.support.shaders import kernel

END = "OpReturn OpFunctionEnd"
READ = "%x0 = OpLoad %int %at_0\n"


def lines(template, count, first=0):
    return "".join(template.format(i=i, j=i + 1) + "\n" for i in range(first, count))


def nested_branches(depth):
    """Nests `if`s. The shader counts the levels that are below d[0]."""
    opening = lines(
        "%c{i} = OpSLessThan %bool %n{i} %x0 OpSelectionMerge %m{i} None\n"
        "OpBranchConditional %c{i} %t{i} %m{i}\n"
        "%t{i} = OpLabel %n{j} = OpIAdd %int %n{i} %int_1 OpStore %at_1 %n{j}",
        depth,
    )
    closing = "".join(f"OpBranch %m{i} %m{i} = OpLabel\n" for i in reversed(range(depth)))
    return kernel(f"{READ} %n0 = OpCopyObject %int %int_0 {opening} {closing}")


def nested_loops(depth):
    """Nests loops, each of which adds 1 to d[1] and repeats until d[1] has reached d[0]."""
    opening = lines(
        "OpBranch %h{i} %h{i} = OpLabel %n{i} = OpLoad %int %at_1 %c{i} = OpSLessThan %bool %n{i} %x0\n"
        "OpLoopMerge %m{i} %k{i} None OpBranchConditional %c{i} %b{i} %m{i}\n"
        "%b{i} = OpLabel %s{i} = OpIAdd %int %n{i} %int_1 OpStore %at_1 %s{i}",
        depth,
    )
    closing = "".join(
        f"OpBranch %k{i} %k{i} = OpLabel OpBranch %h{i} %m{i} = OpLabel\n" for i in reversed(range(depth))
    )
    return kernel(f"{READ} {opening} {closing}")


def chain(length):
    """Chains additions. The shader multiplies d[0] by one more than the length."""
    return kernel(READ + lines("%x{j} = OpIAdd %int %x{i} %x0", length) + f"OpStore %at_1 %x{length}")


def falling_switch(cases):
    """Makes a switch whose cases all fall through. The shader counts the cases from d[0] on."""
    targets = " ".join(f"{i} %c{i}" for i in range(cases))
    bodies = lines(
        "%c{i} = OpLabel %n{i} = OpLoad %int %at_1 %s{i} = OpIAdd %int %n{i} %int_1\n"
        "OpStore %at_1 %s{i} OpBranch %c{j}",
        cases,
    )
    return kernel(
        f"{READ} OpSelectionMerge %c{cases} None OpSwitch %x0 %c{cases} {targets}\n"
        f"{bodies} %c{cases} = OpLabel"
    )


def null_array(length):
    """Makes an array of zeros. The shader puts 7 in element 5, and reads element d[0]."""
    return kernel(
        f"%v = OpVariable %ptr_long Function %zeros ; code\n{READ}"
        "%w = OpCompositeInsert %long %int_7 %zeros 5\n"
        "OpStore %v %w %p = OpAccessChain %ptr_local %v %x0\n"
        "%y = OpLoad %int %p OpStore %at_1 %y",
        f"%length = OpConstant %int {length} %long = OpTypeArray %int %length\n"
        "%zeros = OpConstantNull %long %ptr_long = OpTypePointer Function %long",
    )


def _calls(depth, times, innermost):
    calls = " ".join(f"%r{{i}}_{n} = OpFunctionCall %void %f{{j}}" for n in range(times))
    functions = lines(f"%f{{i}} = OpFunction %void None %fn %l{{i}} = OpLabel {calls} {END}", depth)
    return f"{functions} %f{depth} = OpFunction %void None %fn %last = OpLabel {innermost} {END}"


def nested_calls(depth, times=1):
    """Nests calls, each made `times` times. The innermost function stores 7."""
    store = "%p = OpAccessChain %ptr_buffer %data %int_0 %int_1 OpStore %p %int_7"
    return kernel("%r = OpFunctionCall %void %f0", functions=_calls(depth, times, store))


def ignoring_calls(depth):
    """Nests calls that ignore a hit. HLSL allows that only in the entry point, so all are inlined."""
    return f"""OpCapability RayTracingNV OpExtension "SPV_NV_ray_tracing" OpMemoryModel Logical GLSL450
    OpEntryPoint AnyHitNV %f0 "main" %void = OpTypeVoid %fn = OpTypeFunction %void
    {_calls(depth, 2, "OpIgnoreIntersectionNV")}"""


def _with_variable(types, last, initializer=""):
    return kernel(
        f"%v = OpVariable %ptr_last Function {initializer} ; code\n %w = OpLoad {last} %v OpStore %v %w",
        f"%t0 = OpTypeStruct %int {types} %ptr_last = OpTypePointer Function {last}",
    )


def nested_structs(depth, width=1):
    types = lines("%t{j} = OpTypeStruct" + " %t{i}" * width, depth)
    return _with_variable(f"{types} %zeros = OpConstantNull %t{depth}", f"%t{depth}", "%zeros")


def nested_arrays(depth, length=2):
    types = lines(f"%t{{j}} = OpTypeArray %t{{i}} %int_{length}", depth)
    return _with_variable(f"{types} %zeros = OpConstantNull %t{depth}", f"%t{depth}", "%zeros")


def nested_constants(depth):
    each = "%t{j} = OpTypeArray %t{i} %int_2 %k{j} = OpConstantComposite %t{j} %k{i} %k{i}"
    return _with_variable(
        "%k0 = OpConstantComposite %t0 %int_1\n" + lines(each, depth), f"%t{depth}", f"%k{depth}"
    )


def computed_constants(depth):
    """Chains specialisation constants. The shader stores constant 0 plus the depth."""
    constants = "%k0 = OpSpecConstant %int 1\n" + lines(
        "%k{j} = OpSpecConstantOp %int IAdd %k{i} %int_1", depth
    )
    return kernel(f"OpStore %at_1 %k{depth}", constants, "OpDecorate %k0 SpecId 0")


def buffer_of_arrays(depth):
    """Copies a whole member whose layout few targets have."""
    strides = "".join(f"OpDecorate %t{i + 1} ArrayStride {20 << i}\n" for i in range(depth))
    return kernel(
        f"%p = OpAccessChain %ptr_last %more %int_0 %w = OpLoad %t{depth} %p OpStore %p %w",
        "%t0 = OpTypeVector %int 3\n"
        + lines("%t{j} = OpTypeArray %t{i} %int_2", depth)
        + f"%More = OpTypeStruct %t{depth} %ptr_more = OpTypePointer StorageBuffer %More\n"
        f"%ptr_last = OpTypePointer StorageBuffer %t{depth} %more = OpVariable %ptr_more StorageBuffer",
        f"{strides} OpDecorate %More Block OpMemberDecorate %More 0 Offset 0\n"
        "OpDecorate %more DescriptorSet 0 OpDecorate %more Binding 1",
    )


def descriptor_array(length):
    return kernel(
        "%p = OpAccessChain %ptr_buffer %more %int_3 %int_0 %int_0 %y = OpLoad %int %p OpStore %at_1 %y",
        f"%length = OpConstant %int {length} %all = OpTypeArray %Data %length\n"
        "%ptr_all = OpTypePointer StorageBuffer %all %more = OpVariable %ptr_all StorageBuffer",
        "OpDecorate %more DescriptorSet 0 OpDecorate %more Binding 1",
    )


def calls_with_paths(depth):
    """Each function passes on either half of its array, and is lifted once for each part that it is given."""
    types = lines("%t{j} = OpTypeArray %t{i} %int_2", depth)
    pointers = lines("%p{i} = OpTypePointer Private %t{i} %fn{i} = OpTypeFunction %void %p{i}", depth + 1)
    halves = " ".join(
        f"%h{n}_{{j}} = OpAccessChain %p{{i}} %a{{j}} %int_{n}\n"
        f"%r{n}_{{j}} = OpFunctionCall %void %f{{i}} %h{n}_{{j}}"
        for n in (0, 1)
    )
    head = "%f{j} = OpFunction %void None %fn{j} %a{j} = OpFunctionParameter %p{j} %l{j} = OpLabel"
    return kernel(
        f"%r = OpFunctionCall %void %f{depth} %all",
        f"%t0 = OpTypeStruct %int {types} {pointers} %all = OpVariable %p{depth} Private",
        functions=f"{head.format(j=0)} OpReturn OpFunctionEnd\n"
        + lines(f"{head} {halves} OpReturn OpFunctionEnd", depth),
    )
