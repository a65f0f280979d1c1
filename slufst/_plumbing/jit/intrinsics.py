"""Operations that are written straight into a kernel's code, and the pass that puts them in place of Numba's.

Numba compiles `min`, `max`, `np.empty` and `np.zeros` as functions, once for each combination of argument types.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import ir as llvm
from numba import types
from numba.core import cgutils, ir
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.ir_utils import get_definition, guard
from numba.core.typing.npydecl import parse_dtype, parse_shape
from numba.extending import intrinsic


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """In a kernel, have the processor fetch `array[index]` without waiting for it. Any index is safe."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        hints = [cgutils.int32_t(hint) for hint in (0, 3, 1)]  # to be read, kept in every cache, as data
        kind = llvm.FunctionType(llvm.VoidType(), [each.type for each in (address, *hints)])
        builder.call(cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), [address, *hints])

    return types.void(array, types.intp), generate


def _extreme(beats: Any) -> Any:
    """`min` or `max` of two numbers. As in Python, the first wins a tie or a comparison with NaN."""

    def extreme(typing: Any, first: Any, second: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            wins = context.get_function(beats, types.boolean(kind, kind))(builder, arguments[::-1])
            return builder.select(wins, *arguments[::-1])

        kind = typing.unify_types(types.unliteral(first), types.unliteral(second))
        return kind(kind, kind), generate

    return intrinsic(extreme)


def _allocator(zeroed: bool) -> Any:
    def allocate(typing: Any, shape: Any, dtype: Any = None) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            from numba.np.arrayobj import _empty_nd_impl, _parse_shape  # slow to import, and a cached run needs none

            array = _empty_nd_impl(context, builder, kind, _parse_shape(context, builder, shape, arguments[0]))
            if zeroed:
                cgutils.memset(builder, array.data, builder.mul(array.itemsize, array.nitems), 0)
            return array._getvalue()

        is_float = dtype is None or getattr(dtype, "typing_key", None) is float
        kind = types.Array(types.float64 if is_float else parse_dtype(dtype), parse_shape(shape), "C")
        return kind(shape, types.none if dtype is None else dtype), generate

    return intrinsic(allocate)


_MIN, _MAX = _extreme(operator.lt), _extreme(operator.gt)
_ALLOCATORS = {"empty": _allocator(zeroed=False), "zeros": _allocator(zeroed=True)}


@register_pass(mutates_CFG=False, analysis_only=False)
class UseIntrinsics(FunctionPass):  # type: ignore[misc]
    _name = "slufst_use_intrinsics"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        code = state.func_ir
        assignments = {each.target.name: each for block in code.blocks.values() for each in block.find_insts(ir.Assign)}
        for call in (each.value for each in assignments.values() if getattr(each.value, "op", None) == "call"):
            if (load := assignments.get(call.func.name)) and (replacement := self._replacement(code, call, load.value)):
                load.value = ir.Global(replacement.__name__, replacement, load.loc)
                code._definitions[call.func.name] = [load.value]
        return True

    def _replacement(self, code: Any, call: Any, callee: Any) -> Any:
        if isinstance(callee, ir.Global) and (callee.value is min or callee.value is max):
            return len(call.args) == 2 and (_MIN if callee.value is min else _MAX)
        owner = getattr(callee, "op", None) == "getattr" and guard(get_definition, code, callee.value)
        return isinstance(owner, ir.Global) and owner.value is np and _ALLOCATORS.get(callee.attr)
