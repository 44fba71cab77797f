package dev.updraft.weaving.rewrite;

import dev.updraft.weaving.hooks.WeavingEnvironment;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The calls of marked methods that were under way when their classes were woven. They go on in the
 * old code. The JVM does not tell one frame from another, so a call counts as still running while
 * its thread is in that method by way of the same lines, and has not entered the woven version.
 */
final class OldFrames {
  private final List<Call> calls = new ArrayList<>();

  private final WeavingEnvironment environment;

  /** The path starts with the marked method's frame and ends with the thread's first. */
  private record Call(WeakReference<Thread> thread, StackTraceElement[] path) {}

  OldFrames(WeavingEnvironment environment) {
    this.environment = environment;
  }

  synchronized void note(Set<String> markedSites) {
    for (Map.Entry<Thread, StackTraceElement[]> stack : Thread.getAllStackTraces().entrySet()) {
      StackTraceElement[] frames = stack.getValue();
      for (int i = 0; i < frames.length; i++) {
        if (markedSites.contains(site(frames[i]))) {
          environment.noteOldCall(site(frames[i]), stack.getKey());
          calls.add(
              new Call(
                  new WeakReference<>(stack.getKey()),
                  Arrays.copyOfRange(frames, i, frames.length)));
        }
      }
    }
  }

  synchronized List<String> status() {
    List<String> lines = new ArrayList<>();
    Map<Thread, StackTraceElement[]> stacks = Thread.getAllStackTraces();
    for (Call call : List.copyOf(calls)) {
      Thread thread = call.thread.get();
      StackTraceElement[] now = stacks.get(thread);
      if (thread != null
          && now != null
          && environment.mayBeInOldCall(site(call.path[0]), thread)
          && isRunning(call.path, now)) {
        lines.add(
            site(call.path[0])
                + ": still runs in an old frame on thread "
                + thread.getName()
                + ", whose loops are offloaded from its next call on");
      } else {
        calls.remove(call);
      }
    }
    return lines;
  }

  private static boolean isRunning(StackTraceElement[] path, StackTraceElement[] now) {
    int offset = now.length - path.length;
    for (int i = 0; offset >= 0 && i < path.length; i++) {
      if (!site(path[i]).equals(site(now[offset + i]))
          || (i > 0 && path[i].getLineNumber() != now[offset + i].getLineNumber())) {
        return false;
      }
    }
    return offset >= 0;
  }

  private static String site(StackTraceElement frame) {
    return frame.getClassName() + "#" + frame.getMethodName();
  }
}
