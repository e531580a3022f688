"""Operations that are written in LLVM's own language, for compiled code to call."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function, unpack_tuple
from numba.extending import intrinsic


def operation(signature: Any) -> Callable[[Callable[..., Any]], Any]:
    """Makes `emit(builder, *operands)` callable from compiled code; an array is its pointer."""

    def define(emit: Callable[..., Any]) -> Any:
        def generate(context: Any, builder: Any, _: Any, values: Any) -> Any:
            operands = [
                context.make_array(kind)(context, builder, value).data
                if isinstance(kind, types.Array)
                else value
                for kind, value in zip(
                    signature.args, unpack_tuple(builder, values[0]), strict=True
                )
            ]
            result = emit(builder, *operands)
            if isinstance(result, list):
                return context.make_tuple(builder, signature.return_type, result)
            return context.get_dummy_value() if result is None else result

        def declare(_: Any, *operands: Any) -> Any:
            return signature.return_type(types.StarArgTuple(signature.args)), generate

        declare.__name__ = emit.__name__
        return intrinsic(declare)

    return define


def call(builder: Any, name: str, *operands: Any, to: Any = None) -> Any:
    """One of LLVM's functions. Its result has the type `to`, or else its first operand's."""
    declared = ir.FunctionType(to or operands[0].type, [operand.type for operand in operands])
    return builder.call(get_or_insert_function(builder.module, declared, name), operands)
