"""Numba's compiler, without the work that our kernels do not need.

Numba optimises every function into machine code, with all that it calls, and does so again for
each caller. Here an inner kernel stays a `Fragment` of LLVM code, and only a `LinkedKernel` is
optimised.
"""

from copy import copy
from functools import cache
from types import CodeType
from typing import Any

from llvmlite import binding as llvm
from numba import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import PassManager
from numba.core.environment import lookup_environment
from numba.core.typed_passes import AnnotateTypes, IRLegalization, NopythonRewrites
from numba.core.untyped_passes import InlineClosureLikes

# Numba describes a state's whole record in thousands of messages that it then throws away.
types.Record.__repr__ = cache(types.Record.__repr__)


class Library(JITCodeLibrary):  # type: ignore[misc]
    def _optimize_functions(self, module: Any) -> None:
        """Numba would also set up its passes for each function that is only declared."""
        module.data_layout = self._codegen._data_layout
        for function in module.functions:
            if not function.is_declaration:
                passes, builder = self._codegen._function_pass_manager()
                passes.run(function, builder)


class Fragment(Library):
    """An inner kernel with all that it calls, to be linked into its callers."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True

    @classmethod
    def of_bitcode(cls, codegen: Any, name: str, bitcode: bytes) -> "Fragment":
        fragment = cls(codegen, name)
        fragment._final_module = llvm.parse_bitcode(bitcode)
        fragment._finalize_final_module()
        return fragment

    def bitcode(self) -> bytes:
        return self._get_module_for_linking().as_bitcode()


class ColdFragment(Fragment):
    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            if not function.is_declaration:
                function.attributes.add("cold")
                function.attributes.add("noinline")
        super().add_ir_module(module)


class LinkedKernel(Library):
    """A kernel that Python calls, or a callback."""

    def _finalize_final_module(self) -> None:
        super()._finalize_final_module()
        # An inner kernel needs its environment to `print`.
        for variable in self._final_module.global_variables:
            if (environment := lookup_environment(variable.name)) is not None:
                self.codegen.set_env(variable.name, environment)


class Passes(PassManager):  # type: ignore[misc]
    def _runPass(self, _index: int, step: Any, state: Any) -> None:
        """Numba also describes each pass to its listeners, which takes a tenth of the time."""
        step.analysis = self._analysis
        step.run_pass(state)


@cache
def remembering(typing: Any) -> Any:
    """The typing context, but trying the many meanings of `+` or `min` once for each pair of
    number types, not at every use in every round of inference."""
    answers: dict[Any, Any] = {}

    def resolve(function: Any, arguments: Any, keywords: Any) -> Any:
        is_plain = all(isinstance(each, types.Number | types.Boolean) for each in arguments)
        if keywords or not is_plain:
            return typing.resolve_function_type(function, arguments, keywords)
        key = function, *arguments
        if key not in answers:
            answers[key] = typing.resolve_function_type(function, arguments, keywords)
        return answers[key]

    context = copy(typing)
    context.resolve_function_type = resolve
    return context


class Pipeline(CompilerBase):  # type: ignore[misc]
    fragment = Fragment

    def define_pipelines(self) -> list[PassManager]:
        state, flags = self.state, self.state.flags
        is_inner = flags.no_cpython_wrapper and flags.no_cfunc_wrapper
        flags.no_compile |= is_inner
        kind = self.fragment if is_inner else LinkedKernel
        state.library = kind(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        state.typingctx = remembering(state.typingctx)
        # The rewrites fuse array expressions and let a variable name a field. Kernels do neither.
        needless = {NopythonRewrites, AnnotateTypes}
        if not flags.nrt:
            needless.add(IRLegalization)  # It marks where to drop references, and none are counted.
        if not any(isinstance(each, CodeType) for each in state.func_id.code.co_consts):
            needless.add(InlineClosureLikes)
        passes = Passes("nopython")
        for step, description in DefaultPassBuilder.define_nopython_pipeline(state).passes:
            if step not in needless:
                passes.add_pass(step, description)
        passes.finalize()
        return [passes]


class ColdPipeline(Pipeline):
    fragment = ColdFragment
