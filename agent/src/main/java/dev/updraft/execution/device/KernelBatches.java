package dev.updraft.execution.device;

import dev.updraft.backend.DeviceInfo;
import dev.updraft.backend.Grid;
import dev.updraft.codegen.CBatch;
import dev.updraft.codegen.CKernel;
import dev.updraft.ir.Memory;
import dev.updraft.ir.Statements;
import dev.updraft.residency.stream.Command;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Finds the neighbouring nests of a peeled iteration that have the same kernel and are independent
 * of each other, and makes one launch of them with {@link CBatch}.
 */
final class KernelBatches {
  /** For the first kernel of each batch, its length. A kernel on its own is a batch of one. */
  private final int[] lengths;

  /** Unless it {@code joins}, each kernel is on its own. */
  KernelBatches(List<CKernel> texts, boolean joins) {
    lengths = new int[texts.size()];
    for (int first = 0; first < lengths.length; first += lengths[first]) {
      lengths[first] = joins ? length(texts.subList(first, texts.size())) : 1;
    }
  }

  /** Whether a kernel is the first of its batch, and so the one that is launched. */
  boolean leads(int kernel) {
    return lengths[kernel] > 0;
  }

  /** All kernels of a batch have its source, which is so compiled once. */
  String source(int kernel, CKernel text, DeviceInfo.Dialect dialect) {
    int first = kernel;
    while (!leads(first)) {
      first--;
    }
    return CBatch.source(text, lengths[first], dialect);
  }

  /** The launches for one call of each kernel. */
  void forEachLaunch(
      List<CompiledKernel.Call> calls,
      Function<CompiledKernel.Call, List<Object>> arguments,
      Consumer<Command.Launch> submit) {
    for (int first = 0; first < lengths.length; first += lengths[first]) {
      CompiledKernel.Call leader = calls.get(first);
      List<Object> own = arguments.apply(leader);
      List<Object> all = lengths[first] == 1 ? own : new ArrayList<>(own);
      Grid grid = leader.grid();
      for (int set = 1; set < lengths[first]; set++) {
        CompiledKernel.Call call = calls.get(first + set);
        all.addAll(arguments.apply(call).subList(1, own.size()));
        Grid next = call.grid();
        Grid wider = next.groupsX() * next.width() > grid.groupsX() * grid.width() ? next : grid;
        grid = new Grid(wider.groupsX(), 1, set + 1, wider.width(), 1);
      }
      submit.accept(new Command.Launch(leader.kernel().compiled(), all, grid));
    }
  }

  private static int length(List<CKernel> texts) {
    CKernel first = texts.get(0);
    Set<Memory> accessed = new HashSet<>();
    Set<Memory> written = new HashSet<>();
    int length = 0;
    for (CKernel text : texts.subList(0, Math.min(texts.size(), CBatch.capacity(first)))) {
      Set<Memory> stored = Statements.written(text.kernel().body());
      if (!text.text().equals(first.text())
          || !Collections.disjoint(stored, accessed)
          || !Collections.disjoint(written, text.memories())) {
        break;
      }
      accessed.addAll(text.memories());
      written.addAll(stored);
      length++;
    }
    return length;
  }
}
