package benchmarks.applications;

import benchmarks.workloads.Workload;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.h2.Driver;

/** H2 fills an indexed table in memory, and then updates, groups and joins it. */
final class Queries implements Workload {
  private static final List<String> REPORTS =
      List.of(
          "select customer, sum(cents) from orders group by customer order by 2 desc, 1 limit 100",
          "select count(*), sum(cents) from orders where note like '%77%'",
          "select count(*), sum(a.cents - b.cents) from orders a join orders b"
              + " on a.customer = b.customer where a.id < b.id and mod(a.id, 10) = 0");

  private final int rows;
  private final List<Object> results = new ArrayList<>();

  Queries(double scale) {
    rows = (int) Math.max(100, 300_000 * scale);
  }

  @Override
  public String size() {
    return rows + " rows";
  }

  @Override
  public void plain() {
    results.clear();
    try (Connection database = new Driver().connect("jdbc:h2:mem:", new Properties());
        Statement statement = database.createStatement()) {
      statement.execute(
          "create table orders (id int primary key, customer int, cents bigint, note varchar)");
      statement.execute("create index on orders (customer)");
      fill(database);
      statement.execute("update orders set cents = cents * 2 where mod(customer, 7) = 0");
      for (String report : REPORTS) {
        LongStream.Builder values = LongStream.builder();
        try (ResultSet found = statement.executeQuery(report)) {
          while (found.next()) {
            values.add(found.getLong(1)).add(found.getLong(2));
          }
        }
        results.add(values.build().toArray());
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public List<Object> results() {
    return results;
  }

  private void fill(Connection database) throws SQLException {
    SplittableRandom random = new SplittableRandom(1);
    try (PreparedStatement insert =
        database.prepareStatement("insert into orders values (?, ?, ?, ?)")) {
      for (int id = 0; id < rows; id++) {
        insert.setInt(1, id);
        insert.setInt(2, random.nextInt(rows / 20));
        insert.setLong(3, random.nextInt(100_000));
        insert.setString(4, "order " + random.nextInt());
        insert.executeUpdate();
      }
    }
  }
}
