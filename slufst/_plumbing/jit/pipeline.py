"""Where slufst compiles otherwise than Numba does: unsigned indices, intrinsics, and kernels that only kernels call."""

from typing import Any

from llvmlite import binding
from numba import types
from numba.core import ir
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.ir_utils import get_definition, guard
from numba.core.typed_passes import NopythonRewrites
from numba.core.untyped_passes import InlineInlinables

from slufst._plumbing.jit.intrinsics import UseIntrinsics


class KernelCompiler(CompilerBase):  # type: ignore[misc]
    """Numba's, except that a computed index must not be negative. Only constants, as in `[-1]`, count from the end.

    That spares a test at each array access. `NUMBA_BOUNDSCHECK=1` makes a breach an IndexError.
    """

    def define_pipelines(self) -> list[Any]:
        if self.state.flags.no_cpython_wrapper:
            self.state.library = _CalleeLibrary(self.state.targetctx.codegen(), self.state.func_id.func_qualname)
            self.state.library.enable_object_caching()
        passes = DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_UnsignedIndices, NopythonRewrites)
        passes.add_pass_after(UseIntrinsics, InlineInlinables)
        passes.finalize()
        return [passes]


class _CalleeLibrary(JITCodeLibrary):  # type: ignore[misc]
    """The code of a kernel that only kernels call. It stays LLVM IR, since each caller optimises its own copy."""

    _final_module: Any

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
        self._get_module_for_linking()  # cached, so it outlives the module that is replaced below
        names = [each.name for each in self._final_module.global_variables if "NumbaEnv" in each.name]
        self._final_module = binding.parse_assembly("\n".join(f'@"{name}" = common global i8* null' for name in names))
        super()._finalize_final_module()


@register_pass(mutates_CFG=False, analysis_only=False)
class _UnsignedIndices(FunctionPass):  # type: ignore[misc]
    _name = "slufst_unsigned_indices"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for node, signature in list(state.calltypes.items()):
            indexes = isinstance(node, ir.SetItem) or getattr(node, "op", None) == "getitem"
            if indexes and isinstance(signature.args[0], types.Array) and not _counts_from_end(state, node.index):
                array, index, *value = state.calltypes.pop(node).args
                state.calltypes[node] = signature.replace(args=(array, _unsigned(index), *value))
        return True


def _counts_from_end(state: Any, index: Any) -> bool:
    """Whether `index` holds a negative constant, as `[row, -1]` does."""
    made_by = guard(get_definition, state.func_ir, index)
    items = made_by.items if getattr(made_by, "op", None) == "build_tuple" else [index]
    kinds = [state.typemap[item.name] for item in items]
    return any(isinstance(kind, types.IntegerLiteral) and kind.literal_value < 0 for kind in kinds)


def _unsigned(index: Any) -> Any:
    if isinstance(index, types.BaseTuple):
        return types.BaseTuple.from_types([_unsigned(each) for each in index])
    return types.uintp if isinstance(index, types.Integer) else index
