/**
 * What the agent knows of live classes: their code, their fields, their lambdas and whether they
 * are initialised. It follows what other agents make of a class, and runs this agent's transformer
 * after theirs. Nothing here runs code of the application's classes. Uses ir.
 */
@NullMarked
package dev.updraft.weaving.classes;

import org.jspecify.annotations.NullMarked;
