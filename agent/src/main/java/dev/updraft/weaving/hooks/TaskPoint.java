package dev.updraft.weaving.hooks;

import dev.updraft.config.Rule;
import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CountedCompleter;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.RecursiveAction;
import java.util.concurrent.RecursiveTask;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.MethodInsnNode;

/**
 * A call that hands work to other threads: to an executor, a fork-join pool or a new thread. The
 * method that each task runs is woven, and from then on opens a region under the caller's rule,
 * whichever thread runs it.
 */
public final class TaskPoint extends HookPoint {
  private static final String CONCURRENT = "java/util/concurrent/";
  private static final Set<String> TAKING_TASKS =
      Set.of(
          "execute",
          "submit",
          "invoke",
          "invokeAll",
          "invokeAny",
          "runAsync",
          "supplyAsync",
          "newThread",
          "start",
          "unstarted",
          "startVirtualThread",
          "fork");
  private static final Set<String> TASK_TYPES =
      Set.of(
          "java/lang/Runnable",
          CONCURRENT + "Callable",
          CONCURRENT + "ForkJoinTask",
          "java/util/function/Supplier",
          "java/util/Collection");

  // Weak, because a task's class may come from a loader that is to be unloaded.
  private WeakReference<@Nullable CallTarget> last = new WeakReference<>(null);

  public TaskPoint(String site) {
    super(site);
  }

  /** Whether a call looks like one that starts its receiver or one of its arguments as a task. */
  public static boolean handsOverWork(MethodInsnNode call) {
    boolean wraps =
        call.name.equals("<init>")
            && (call.owner.equals("java/lang/Thread")
                || call.owner.equals(CONCURRENT + "FutureTask"));
    if (!wraps && !TAKING_TASKS.contains(call.name)) {
      return false;
    }
    if (call.desc.startsWith("()")) {
      return call.getOpcode() == Opcodes.INVOKEVIRTUAL
          && List.of(
                  "start()V",
                  "fork()L" + CONCURRENT + "ForkJoinTask;",
                  "invoke()Ljava/lang/Object;")
              .contains(call.name + call.desc);
    }
    for (Type argument : Type.getArgumentTypes(call.desc)) {
      if (mayBeWork(argument)) {
        return true;
      }
    }
    return false;
  }

  public static boolean mayBeWork(Type argument) {
    Type element = argument.getSort() == Type.ARRAY ? argument.getElementType() : argument;
    return element.getSort() == Type.OBJECT && TASK_TYPES.contains(element.getInternalName());
  }

  void follow(RegionFrame frame, Rule rule, Object work) {
    Object[] tasks =
        work instanceof Object[] array
            ? array
            : isPlainCollection(work) ? ((Collection<?>) work).toArray() : new Object[] {work};
    Class<?> previous = null;
    for (Object task : tasks) {
      if (task != null && task.getClass() != previous) {
        previous = task.getClass();
        CallTarget target = targetOf(frame, task);
        if (target != null) {
          follow(frame.method.environment, rule, target);
        }
      }
    }
  }

  private static void follow(WeavingEnvironment environment, Rule rule, CallTarget target) {
    MethodEntry entry = target.woven(environment);
    // A task that only calls what cannot be seen into may be a wrapper around the real work.
    if (entry == null && (target.mayReachLoop(environment) || !target.isTransparent(environment))) {
      entry = target.weave(environment, true, List::of);
    }
    if (entry != null) {
      entry.runAsTask(rule);
    }
  }

  private @Nullable CallTarget targetOf(RegionFrame frame, Object task) {
    WeavingEnvironment environment = frame.method.environment;
    CallTarget target = last.get();
    if (target != null && target.receiver == task.getClass() && target.isCurrent(environment)) {
      return target;
    }
    CallResolver.Call call = CallTarget.mayDiscover(environment) ? callOf(task) : null;
    if (call == null) {
      return null;
    }
    target = environment.callees.knownTarget(frame.method.owner(), call, task.getClass());
    if (target == null) {
      long start = System.nanoTime();
      target = environment.callees.target(frame.method.owner(), call, task.getClass());
      environment.discovery.chargeSince(start);
    }
    last = new WeakReference<>(target);
    return target;
  }

  /** The call with which the JDK runs a task. */
  private static CallResolver.@Nullable Call callOf(Object task) {
    String result = "()Ljava/lang/Object;";
    int virtual = Opcodes.INVOKEVIRTUAL;
    if (task instanceof RecursiveAction) {
      return new CallResolver.Call(virtual, CONCURRENT + "RecursiveAction", "compute", "()V");
    } else if (task instanceof RecursiveTask) {
      return new CallResolver.Call(virtual, CONCURRENT + "RecursiveTask", "compute", result);
    } else if (task instanceof CountedCompleter) {
      return new CallResolver.Call(virtual, CONCURRENT + "CountedCompleter", "compute", "()V");
    } else if (task instanceof ForkJoinTask) {
      return new CallResolver.Call(virtual, CONCURRENT + "ForkJoinTask", "exec", "()Z");
    } else if (task instanceof Callable) {
      return new CallResolver.Call(
          Opcodes.INVOKEINTERFACE, CONCURRENT + "Callable", "call", result);
    } else if (task instanceof Runnable) {
      return new CallResolver.Call(Opcodes.INVOKEINTERFACE, "java/lang/Runnable", "run", "()V");
    }
    return task instanceof Supplier
        ? new CallResolver.Call(
            Opcodes.INVOKEINTERFACE, "java/util/function/Supplier", "get", result)
        : null;
  }

  /** Whether it is a collection whose elements can be listed without running the program's code. */
  private static boolean isPlainCollection(Object work) {
    Class<?> type = work.getClass();
    return type == ArrayList.class
        || type == LinkedList.class
        || type == ArrayDeque.class
        || type == HashSet.class
        || type.getName().equals("java.util.Arrays$ArrayList")
        || type.getName().startsWith("java.util.ImmutableCollections$List");
  }
}
