package dev.updraft.codegen;

import dev.updraft.ir.Expr;
import dev.updraft.ir.PureFunction;
import java.util.List;

/**
 * A function as steps.
 *
 * @param variables those that it must declare beside its parameters
 * @param steps assignments only
 */
public record Routine(PureFunction function, List<Expr> variables, List<Step> steps, Term result) {}
