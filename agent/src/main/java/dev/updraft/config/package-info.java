/**
 * What the user asked for: the config file, the agent's options and their errors. Uses ir and plan.
 */
@NullMarked
package dev.updraft.config;

import org.jspecify.annotations.NullMarked;
