@file:JvmName("Loops")

import kotlin.math.abs
import kotlin.math.sqrt

fun indices(x: FloatArray, y: FloatArray) {
    for (i in x.indices) y[i] += 0.3f * x[i]
}

fun closedRange(x: FloatArray, y: FloatArray, last: Int) {
    for (i in 1..last) y[i] = x[i] - x[i - 1]
}

fun downWithStep(x: FloatArray, y: FloatArray, last: Int) {
    for (i in last downTo 0 step 3) y[i] = sqrt(abs(x[i]))
}

fun inlineLambda(x: FloatArray, y: FloatArray) =
    x.forEachIndexed { i, value -> y[i] = if (value in -1f..50f) maxOf(value, y[i]) else 0f }

fun initialiser(x: FloatArray) = IntArray(x.size) { x[it].toInt() shl 2 }

fun counted(values: IntArray) = values.count { it % 3 == 0 }

class Matrix(val size: Int) {
    val rows = Array(size) { DoubleArray(size) }

    operator fun get(i: Int, j: Int) = rows[i][j]

    operator fun set(i: Int, j: Int, value: Double) {
        rows[i][j] = value
    }
}

fun product(a: Matrix, x: FloatArray, out: Matrix) {
    for (i in 0 until a.size) {
        for (j in 0..<a.size) {
            var sum = 0.0
            repeat(a.size) { k -> sum += (a[i, k] + i) * x[k + j] }
            out[i, j] = sum
        }
    }
}

fun main() {
    val x = FloatArray(3000) { (it * 7919 % 1000 - 300) / 7f }
    val y = FloatArray(3000)
    val matrix = Matrix(40)
    indices(x, y)
    closedRange(x, y, 1500)
    downWithStep(x, y, 2000)
    inlineLambda(x, y)
    product(Matrix(40), x, matrix)
    val whole = initialiser(y)
    println("${counted(whole)} ${arrayOf<Any>(y, whole, matrix.rows).contentDeepHashCode()}")
}
