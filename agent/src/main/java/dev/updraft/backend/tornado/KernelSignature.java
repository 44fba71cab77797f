package dev.updraft.backend.tornado;

import dev.updraft.backend.DeviceException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The head of a kernel in its source.
 *
 * @param open the position after the parenthesis that opens its parameters
 * @param body the position after the brace that opens its body
 */
record KernelSignature(String source, int open, int body, int parameters) {

  static KernelSignature of(String source, String entry) {
    Matcher head =
        Pattern.compile("\\b" + Pattern.quote(entry) + "\\s*\\(([^(){};]*)\\)\\s*\\{")
            .matcher(source);
    if (!head.find()) {
      throw new DeviceException("TornadoVM could not find the kernel " + entry);
    }
    String list = head.group(1).strip();
    int parameters = list.isEmpty() || list.equals("void") ? 0 : list.split(",", -1).length;
    return new KernelSignature(source, head.start(1), head.end(), parameters);
  }

  /** The CUDA source with a first parameter, to which the launch's first thread stores 1. */
  String withCompletionFlag() {
    return source.substring(0, open)
        + "int *updraft_receipt"
        + (parameters == 0 ? ") {" : ", " + source.substring(open, body))
        + " if ((blockIdx.x | blockIdx.y | blockIdx.z | threadIdx.x | threadIdx.y) == 0)"
        + " *updraft_receipt = 1;"
        + source.substring(body);
  }
}
