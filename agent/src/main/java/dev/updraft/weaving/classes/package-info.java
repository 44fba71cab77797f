/**
 * What the agent knows of loaded classes: their code, their fields, their lambdas and whether they
 * are initialised. It tracks how other agents transform a class, and runs this agent's transformer
 * after theirs. Nothing here runs code of the application's classes. Uses ir.
 */
@NullMarked
package dev.updraft.weaving.classes;

import org.jspecify.annotations.NullMarked;
