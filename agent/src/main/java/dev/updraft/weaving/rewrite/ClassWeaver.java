package dev.updraft.weaving.rewrite;

import dev.updraft.config.Config;
import dev.updraft.flow.MethodFlow;
import dev.updraft.ir.Refusal;
import dev.updraft.log.Log;
import dev.updraft.weaving.classes.ParsedClass;
import dev.updraft.weaving.classes.StoredBytes;
import dev.updraft.weaving.hooks.Bytecodes;
import dev.updraft.weaving.hooks.MethodEntry;
import dev.updraft.weaving.hooks.Role;
import dev.updraft.weaving.hooks.WeavingEnvironment;
import dev.updraft.weaving.hooks.WovenMethod;
import dev.updraft.weaving.rewrite.WovenClass.Version;
import java.lang.ref.WeakReference;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.MethodNode;

/** Weaves one class once. A method that was woven before comes out the same as it did then. */
final class ClassWeaver {

  private static final String TOO_FEW_CORES =
      "two cores seldom repay the weaving of so large a method; mark it, or set backend: threads";

  private final WeavingEnvironment environment;
  private final Config config;
  private final Log log;
  private final WovenClass record;
  private final WeakReference<ClassLoader> loader;
  private final MarkedCalls marked;
  private final ClassReader reader;
  private final int checksum;
  private final ClassNode type = new ClassNode();
  private final PrivateStateHint hint = new PrivateStateHint(type);
  private final Set<String> woven = new HashSet<>();

  ClassWeaver(
      WeavingEnvironment environment,
      Config config,
      Log log,
      WovenClass record,
      ClassLoader loader,
      MarkedCalls marked) {
    this.environment = environment;
    this.config = config;
    this.log = log;
    this.record = record;
    this.loader = new WeakReference<>(loader);
    this.marked = marked;
    byte[] bytes = record.original.get();
    environment.offloader.weaves(bytes.length);
    this.reader = new ClassReader(bytes);
    CRC32 sum = new CRC32();
    sum.update(bytes);
    this.checksum = (int) sum.getValue();
    reader.accept(type, ClassReader.SKIP_FRAMES);
  }

  ClassNode declaration() {
    return type;
  }

  /** The methods that {@link #weave} has woven. */
  Set<String> wovenMethods() {
    return woven;
  }

  /** Returns the woven class file, or null if no method could be woven. */
  byte @Nullable [] weave(Map<MethodNode, Role> roles) {
    Map<String, MethodDraft> drafts = drafts(roles);
    if (drafts.isEmpty()) {
      return null;
    }
    ParallelDrafts drafting = ParallelDrafts.start(List.copyOf(drafts.values()));
    ClassWriter writer = new ClassWriter(reader, 0);
    reader.accept(
        new ClassVisitor(Opcodes.ASM9, writer) {
          @Override
          public @Nullable MethodVisitor visitMethod(
              int access, String name, String descriptor, String signature, String[] exceptions) {
            MethodVisitor out = super.visitMethod(access, name, descriptor, signature, exceptions);
            MethodDraft draft = drafts.get(name + descriptor);
            if (draft == null) {
              return out;
            }
            drafting.await(draft);
            return write(draft, out) ? null : out;
          }
        },
        0);
    return woven.isEmpty() ? null : writer.toByteArray();
  }

  /** The drafts that are worth making, by name and descriptor and in the order of the class. */
  private Map<String, MethodDraft> drafts(Map<MethodNode, Role> roles) {
    Set<MethodNode> tasks = TornadoTasks.in(type);
    MethodDraft.Shared shared =
        new MethodDraft.Shared(environment, config.verify(), type, reader, marked);
    Map<String, MethodDraft> drafts = new LinkedHashMap<>();
    for (MethodNode method : type.methods) {
      Role role = roles.get(method);
      if (role == null) {
        continue;
      }
      String key = method.name + method.desc;
      if (tasks.contains(method)) {
        leaveAlone(
            method,
            role,
            new CannotWeave("tornado-task", "the application's own TornadoVM may compile it"));
      } else if (role.equals(Role.CALLEE)
          && !environment.offloader.repaysWeaving(method.instructions.size())) {
        leaveAlone(method, role, new CannotWeave(Refusal.NOT_PROFITABLE, TOO_FEW_CORES));
      } else {
        drafts.put(key, new MethodDraft(shared, method, role, source(method), record.version(key)));
      }
    }
    return drafts;
  }

  /** Writes a finished draft, and returns false if its method has to stay as it was. */
  private boolean write(MethodDraft draft, MethodVisitor out) {
    try {
      MethodDraft.Woven result = draft.result();
      if (draft.isNew()) {
        register(draft, result);
      }
      MethodNode method = result.body().method;
      method.instructions.resetLabels();
      method.accept(out);
      woven.add(method.name + method.desc);
      return true;
    } catch (CannotWeave e) {
      leaveAlone(draft.original, draft.role, e);
      return false;
    }
  }

  private void register(MethodDraft draft, MethodDraft.Woven result) {
    Role role = draft.role;
    MethodBody body = result.body();
    boolean guarded = result.level().guardsData();
    WovenMethod method =
        new WovenMethod(environment, draft.source, role, guarded, body.points, body.contextSlot);
    MethodEntry entry = MethodEntry.register(draft.id, result.firstThreshold(), method);
    record.add(
        draft.original.name + draft.original.desc,
        new Version(entry, result.level(), result.omitted(), role, body.flow.loops().size()));
    reportLimits(
        draft.source, role, result.loopsWithoutGate(), guarded || !environment.mayHoldData());
    if ((config.info() || config.log() != null) && role.named() && role.rule() != null) {
      hint.of(draft.original, role.rule()).ifPresent(line -> suggest(draft.source.site(0), line));
    }
  }

  private void suggest(String site, String privateStateLine) {
    log.info(site + "\n" + privateStateLine);
    if (environment.mayHoldData()) {
      log.hint(site, "private-state: true", privateStateLine.strip());
    }
  }

  private void reportLimits(
      WovenMethod.Source source,
      Role role,
      List<Map.Entry<String, Refusal>> loopsWithoutGate,
      boolean guarded) {
    if (!guarded && role.keepsPrivateState()) {
      environment.withdrawPrivateState(source.site(0), "is too large to be guarded");
    }
    if (role.rule() != null) {
      if (!guarded) {
        log.info(source.site(0) + ": too large for guards, so data goes home after each loop");
      }
      for (Map.Entry<String, Refusal> loop : loopsWithoutGate) {
        log.refuse(loop.getKey(), loop.getValue().reason(), loop.getValue().detail());
        log.info(loop.getKey(), "not offloaded: " + loop.getValue().detail());
      }
    }
  }

  private void leaveAlone(MethodNode method, Role role, CannotWeave why) {
    String site = type.name.replace('/', '.') + "#" + method.name;
    String detail = String.valueOf(why.getMessage());
    if (!record.leaveAlone(method.name + method.desc, role, detail)) {
      return;
    }
    log.refuse(site, why.reason, detail);
    if (role.rule() != null || !role.data().isEmpty()) {
      log.warn(site + " is left alone, because " + detail);
    }
    if (role.keepsPrivateState()) {
      environment.withdrawPrivateState(site, "cannot be guarded");
    }
  }

  private WovenMethod.Source source(MethodNode method) {
    boolean locks = (method.access & Opcodes.ACC_SYNCHRONIZED) != 0;
    boolean publishes = locks || (method.name.equals("<init>") && Bytecodes.hasFinalField(type));
    StoredBytes stored = record.original;
    String owner = type.name;
    String key = method.name + method.desc;
    return new WovenMethod.Source(
        loader,
        owner.replace('/', '.'),
        method.name,
        method.desc,
        firstLine(method),
        checksum,
        locks,
        publishes,
        () -> {
          ClassReader file = new ClassReader(stored.get());
          return MethodFlow.of(owner, ParsedClass.readMethod(file, key, ClassReader.SKIP_FRAMES));
        });
  }

  private static int firstLine(MethodNode method) {
    for (AbstractInsnNode node : method.instructions) {
      if (node instanceof LineNumberNode number) {
        return number.line;
      }
    }
    return 0;
  }
}
