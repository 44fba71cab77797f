/** What the agent reports: the event log, JFR events and standard error. Uses no other package. */
@NullMarked
package dev.updraft.log;

import org.jspecify.annotations.NullMarked;
