package dev.updraft.it;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.updraft.it.harness.Backend;
import dev.updraft.it.harness.Events;
import dev.updraft.it.harness.Jdk;
import dev.updraft.it.harness.JvmTest;
import dev.updraft.it.harness.OnEachJdk;
import dev.updraft.it.harness.Project;
import dev.updraft.it.harness.Run;
import dev.updraft.it.harness.Running;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import programs.Server;

class AttachIT extends JvmTest {
  private static final String STEP = marking(Server.class, "step");
  private static final String CONVERSE = marking(Server.class, "converse");

  private final Server plain = new Server();
  private Running server;

  @OnEachJdk
  void attachOffloadsASecondAttachReplacesAndDetachRestores(Jdk jdk) throws IOException {
    server = program(Server.class).on(jdk).start();
    ask("work");

    attach(jdk, STEP, "backend=opencl,log=first.jsonl").printed("back end: opencl");
    ask("work", "work");
    command(jdk, "status").printed("programs.Server#step", "2 launches");
    attach(jdk, STEP, "backend=threads,log=%p.jsonl").printed("back end: threads");
    ask("work");
    command(jdk, "detach").printed("detached after 1 launch");
    ask("work");

    command(jdk, "status").printed("the agent is not attached");
    assertFalse(server.finish().succeeded().err().contains("updraft:"));
    assertEquals(2, log("first").of("launch").where("backend", "opencl").count());
    assertEquals(1, log(server.pid()).of("launch").where("backend", "threads").count());
  }

  @Test
  @Tag("quick")
  void detachBringsHomeWhatOnlyTheDeviceHoldsAndFreesIt() throws IOException {
    write("c.yaml", STEP + "    private-state: true\n");
    String agent =
        "-javaagent:" + Project.AGENT + "=c.yaml,backend=opencl,when=always,log=run.jsonl";
    server = program(Server.class).flags(agent).start();
    for (int i = 0; i < 3; i++) {
      plain.answer();
      assertEquals("done", server.ask("quietly"));
    }
    assertEquals(3, log("run").of("launch").count());
    assertEquals(0, log("run").of("download").count());

    command(Jdk.CURRENT, "detach");

    assertEquals(200_000, log("run").of("download").sum("bytes"));
    assertEquals(log("run").of("alloc").sum("bytes"), log("run").of("free").sum("bytes"));
    ask("work");
  }

  @OnEachJdk
  void framesThatOutliveAnAttachOrADetachStayCorrect(Jdk jdk) throws IOException {
    server = program(Server.class).on(jdk).start();
    ask("enter");

    attach(jdk, CONVERSE, "backend=opencl,log=run.jsonl");
    ask("stay");
    String status = command(jdk, "status").out();
    assertTrue(status.matches("(?s).*(old[^\n]*#converse|#converse[^\n]*old).*"), status);
    assertEquals(0, log("run").of("launch").count());
    ask("leave", "enter", "stay");
    command(jdk, "detach").printed("detached after 2 launches");
    ask("stay", "stay", "leave");

    server.finish().succeeded();
  }

  @Test
  void aWrongConfigLeavesTheOneFromTheStartInForce() throws IOException {
    server = program(Server.class).offloading(Backend.THREADS, STEP).start();
    ask("work");

    updraft("attach", server.pid(), write("wrong.yaml", "offload: 3")).run().exited(2);
    ask("work");
    command(Jdk.CURRENT, "detach");
    ask("work");

    assertEquals(2, server.finish().log().of("launch").count());
  }

  @Test
  void withoutTornadoVmAttachSaysSoAndNamesItsChoice() throws IOException {
    server = program(Server.class).start();
    ask("work");

    attach(Jdk.CURRENT, STEP, "backend=tornado").printed("TornadoVM", "back end: threads");

    ask("work");
  }

  @Test
  void attachReachesTornadoVm() throws IOException {
    server = Backend.TORNADO.prepare(program(Server.class)).start();
    ask("work");

    attach(Jdk.NEWEST, STEP, "backend=tornado,log=run.jsonl").printed("back end: tornado");
    ask("work");
    command(Jdk.NEWEST, "detach");
    attach(Jdk.NEWEST, STEP, "backend=tornado,log=again.jsonl");
    ask("work");

    assertEquals(List.of("tornado"), log("run").of("launch").values("backend"));
    assertEquals(List.of("tornado"), log("again").of("launch").values("backend"));
  }

  private void ask(String... lines) throws IOException {
    for (String line : lines) {
      assertEquals(plain.answer(), server.ask(line));
    }
  }

  private Run attach(Jdk jdk, String config, String options) throws IOException {
    write("c.yaml", config);
    return updraft("attach", server.pid(), "c.yaml,when=always," + options)
        .on(jdk)
        .run()
        .succeeded();
  }

  private Run command(Jdk jdk, String name) throws IOException {
    return updraft(name, server.pid()).on(jdk).run().succeeded();
  }

  private Events log(String name) throws IOException {
    return Events.read(folder.resolve(name + ".jsonl"));
  }
}
