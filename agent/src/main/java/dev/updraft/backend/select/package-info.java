/** Chooses the device that a config asks for. The only package that knows every runtime. */
@NullMarked
package dev.updraft.backend.select;

import org.jspecify.annotations.NullMarked;
