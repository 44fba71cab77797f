package dev.updraft.support;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

class JvmOptionsTest {
  @Test
  void theLastMentionOfAnOptionCounts() {
    String[] arguments = {"-XX:+Fast", "-Dx=Fast", "-XX:-Fast", "-XX:+NotFast", "+Slow"};
    assertTrue(JvmOptions.sets(arguments, '-', "Fast"));
    assertFalse(JvmOptions.sets(arguments, '+', "Fast"));
    assertTrue(JvmOptions.sets(arguments, '+', "Slow"));
    assertFalse(JvmOptions.sets(arguments, '-', "Other"));
  }
}
