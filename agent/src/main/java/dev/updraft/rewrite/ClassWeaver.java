package dev.updraft.rewrite;

import dev.updraft.classes.StoredBytes;
import dev.updraft.config.Config;
import dev.updraft.flow.MethodFlow;
import dev.updraft.log.Log;
import dev.updraft.region.Environment;
import dev.updraft.region.Instructions;
import dev.updraft.region.MethodEntry;
import dev.updraft.region.Role;
import dev.updraft.region.WovenMethod;
import dev.updraft.rewrite.WovenClass.Version;
import java.lang.ref.WeakReference;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.CodeSizeEvaluator;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.MethodNode;

/** Weaves one class once. A method that was woven before comes out the same as it did then. */
final class ClassWeaver {
  /** HotSpot leaves longer methods to its interpreter. */
  private static final int COMPILED_BYTES = 8000;

  private static final int LEGAL_BYTES = 65535;

  private final Environment environment;
  private final Config config;
  private final Log log;
  private final WovenClass record;
  private final WeakReference<ClassLoader> loader;
  private final MarkedCalls marked;
  private final ClassReader reader;
  private final ClassNode type = new ClassNode();
  private final PrivateStateHint hint = new PrivateStateHint(type);
  private final Map<String, MethodNode> woven = new HashMap<>();

  ClassWeaver(
      Environment environment,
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
    this.reader = new ClassReader(record.original.get());
    reader.accept(type, ClassReader.SKIP_FRAMES);
  }

  ClassNode declaration() {
    return type;
  }

  /** The methods that {@link #weave} has woven. */
  Set<String> wovenMethods() {
    return woven.keySet();
  }

  /** Null if no method could be woven. */
  byte @Nullable [] weave(Map<MethodNode, Role> roles) {
    Set<MethodNode> tasks = TornadoTasks.in(type);
    for (Map.Entry<MethodNode, Role> chosen : roles.entrySet()) {
      MethodNode method = chosen.getKey();
      try {
        if (tasks.contains(method)) {
          throw new CannotWeave("tornado-task", "the application's own TornadoVM may compile it");
        }
        woven.put(method.name + method.desc, weave(method, chosen.getValue()));
      } catch (CannotWeave e) {
        leaveAlone(method, chosen.getValue(), e);
      }
    }
    if (woven.isEmpty()) {
      return null;
    }
    ClassWriter writer = new ClassWriter(reader, 0);
    reader.accept(
        new ClassVisitor(Opcodes.ASM9, writer) {
          @Override
          public @Nullable MethodVisitor visitMethod(
              int access, String name, String descriptor, String signature, String[] exceptions) {
            MethodVisitor out = super.visitMethod(access, name, descriptor, signature, exceptions);
            MethodNode replacement = woven.get(name + descriptor);
            if (replacement == null) {
              return out;
            }
            replacement.instructions.resetLabels();
            replacement.accept(out);
            return null;
          }
        },
        0);
    return writer.toByteArray();
  }

  private MethodNode weave(MethodNode method, Role role) throws CannotWeave {
    String key = method.name + method.desc;
    WovenMethod.Source source = source(method);
    Version known = record.version(key);
    int id = known == null ? MethodEntry.reserve() : known.entry().id();
    int limit =
        config.verify() || size(method, COMPILED_BYTES) > COMPILED_BYTES
            ? LEGAL_BYTES
            : COMPILED_BYTES;
    for (Depth depth : Depth.values()) {
      boolean guarded = depth != Depth.GATES_ONLY;
      // Beyond the reach of a plain jump the size can no longer be told beforehand.
      int room = guarded ? Math.min(limit, Short.MAX_VALUE) : limit;
      if (known == null ? size(method, room) > room : known.depth() != depth) {
        continue;
      }
      Body body = new Body(type, read(reader, key, ClassReader.EXPAND_FRAMES), source);
      MethodWeaver weaver = new MethodWeaver(body, role);
      weaver.weave(id, depth, config.verify(), marked);
      if (known != null) {
        return body.method;
      }
      if (size(body.method, room) <= room) {
        MethodEntry entry =
            MethodEntry.register(
                id, new WovenMethod(environment, source, role, guarded, body.points));
        record.add(key, new Version(entry, depth, role, body.flow.loops().size()));
        tell(source, role, weaver, guarded);
        if (config.info() && role.named() && role.rule() != null) {
          hint.of(method, role.rule()).ifPresent(line -> log.info(source.site(0) + "\n" + line));
        }
        return body.method;
      }
    }
    throw new CannotWeave(
        "method-size",
        limit == LEGAL_BYTES
            ? "it would outgrow the 64 KB that a method may have"
            : "it would outgrow the " + COMPILED_BYTES + " bytes that HotSpot still compiles");
  }

  private void tell(WovenMethod.Source source, Role role, MethodWeaver weaver, boolean guarded) {
    if (!guarded && role.keepsPrivateState()) {
      environment.withdrawPrivateState(source.site(0), "is too large to be guarded");
    }
    if (role.rule() != null) {
      if (!guarded) {
        log.info(source.site(0) + ": too large for guards, so data goes home after each loop");
      }
      for (String site : weaver.loopsWithoutGate()) {
        String why =
            "the loop has no end, leaves an object in a variable, or is inside an expression";
        log.refuse(site, "no-gate", why);
        log.info(site + ": not offloaded: " + why);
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
    boolean publishes = locks || (method.name.equals("<init>") && Instructions.hasFinalField(type));
    StoredBytes bytes = record.original;
    String owner = type.name;
    String key = method.name + method.desc;
    return new WovenMethod.Source(
        loader,
        owner.replace('/', '.'),
        method.name,
        method.desc,
        firstLine(method),
        locks,
        publishes,
        () ->
            MethodFlow.of(owner, read(new ClassReader(bytes.get()), key, ClassReader.SKIP_FRAMES)));
  }

  private static int firstLine(MethodNode method) {
    for (AbstractInsnNode node : method.instructions) {
      if (node instanceof LineNumberNode number) {
        return number.line;
      }
    }
    return 0;
  }

  private static MethodNode read(ClassReader reader, String key, int options) {
    ClassNode holder =
        new ClassNode(Opcodes.ASM9) {
          @Override
          public @Nullable MethodVisitor visitMethod(
              int access, String name, String descriptor, String signature, String[] exceptions) {
            return key.equals(name + descriptor)
                ? super.visitMethod(access, name, descriptor, signature, exceptions)
                : null;
          }
        };
    reader.accept(holder, options);
    return holder.methods.get(0);
  }

  /** The bytes of a method's code, or any number on the same side of the limit. */
  private int size(MethodNode method, int limit) {
    CodeSizeEvaluator estimate = new CodeSizeEvaluator(null);
    method.instructions.accept(estimate);
    if (estimate.getMaxSize() <= limit || estimate.getMinSize() > limit) {
      return estimate.getMinSize();
    }
    ClassWriter scratch = new ClassWriter(reader, 0);
    scratch.visit(type.version, type.access, type.name, null, type.superName, null);
    method.instructions.resetLabels();
    MethodVisitor code = scratch.visitMethod(method.access, method.name, method.desc, null, null);
    method.instructions.accept(code);
    Label end = new Label();
    code.visitLabel(end);
    // Constants that other methods add first can widen a load here, as can a far jump.
    return end.getOffset() + end.getOffset() / 50;
  }
}
