import scala.annotation.tailrec

object Loops:
  def plain(x: Array[Float], y: Array[Float]): Unit =
    var i = 0
    while i < x.length do
      y(i) += 0.3f * math.abs(x(i))
      i += 1

  @tailrec
  def recursive(values: Array[Int], i: Int, sum: Long): Long =
    if i == values.length then sum else recursive(values, i + 1, sum + values(i))

  def matched(x: Array[Float], out: Array[Int]): Unit =
    var i = x.length - 1
    while i >= 0 do
      out(i) = x(i).toInt % 3 match
        case 0 => i
        case 1 => -i
        case _ => math.max(i, 99)
      i -= 1

  final class Matrix(val size: Int):
    val rows = Array.ofDim[Double](size, size)
    def update(i: Int, j: Int, value: Double): Unit = rows(i)(j) = value

  def nested(x: Array[Float], out: Matrix): Unit =
    var i = 0
    while i < out.size do
      var j = 0
      while j < out.size do
        out(i, j) = math.sqrt(i) * x(j)
        j += 1
      i += 1

  // The loop is the library's, in Range.foreach.
  def overRange(x: Array[Float], y: Array[Float]): Unit =
    for i <- 1 until x.length do y(i) += x(i) - x(i - 1)

  def main(args: Array[String]): Unit =
    val x = Array.tabulate(3000)(i => (i * 7919 % 1000 - 300) / 7f)
    val y = new Array[Float](3000)
    val whole = new Array[Int](3000)
    val matrix = Matrix(40)
    plain(x, y)
    matched(x, whole)
    nested(y, matrix)
    overRange(x, y)
    println(recursive(whole, 0, 0))
    println(java.util.Arrays.deepHashCode(Array[AnyRef](y, whole, matrix.rows)))
