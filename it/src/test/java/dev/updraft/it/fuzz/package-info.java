/**
 * Differential testing: writes Java programs from seeds, runs them without and with the packaged
 * agent, and shrinks those that differ. A campaign needs only the JDK and the agent's jar.
 */
package dev.updraft.it.fuzz;
