/** Starts real JVMs with the packaged jar. Uses no class of the agent. */
package dev.updraft.it.harness;
