/* The member of a set that has `rank` members below it. SelectTable describes the table. */
FUNCTION jlong member(GLOBAL const jlong* table, jlong rank) {
  jlong index = 0;
  jlong node = 0;
  for (;;) {
    jlong low = 0;
    jlong high = table[node] - 1;
    while (low < high) {
      jlong middle = (low + high + 1) >> 1;
      if (table[node + 1 + 5 * middle] <= rank) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    jlong piece = node + 1 + 5 * low;
    jlong perPeriod = table[piece + 3];
    rank += table[piece + 1];
    if (perPeriod == 0) {
      return index + rank;
    }
    jlong periods = rank / perPeriod;
    index += periods * table[piece + 2];
    rank -= periods * perPeriod;
    node = table[piece + 4];
  }
}

#define GATHER 0
#define SCATTER 1

#define MOVE(type) \
  if (mode == GATHER) { \
    ((GLOBAL type*) packed)[rank] = ((GLOBAL type*) data)[at]; \
  } else { \
    ((GLOBAL type*) data)[at] = mode == SCATTER ? ((GLOBAL type*) packed)[rank] : (type) bits; \
  }

/* Packs the elements of a set side by side, unpacks them, or else fills them with `bits`. */
KERNEL void move_set(GLOBAL jbyte* data, GLOBAL jbyte* packed, GLOBAL const jlong* table,
    jlong count, jlong origin, jint width, jint mode, jlong bits) {
  jlong rank = (jlong) GROUP_X * WIDTH + LOCAL_X;
  if (rank < count) {
    jlong at = member(table, rank) - origin;
    if (width == 4) {
      MOVE(jint)
    } else if (width == 8) {
      MOVE(jlong)
    } else if (width == 2) {
      MOVE(jshort)
    } else {
      MOVE(jbyte)
    }
  }
}
