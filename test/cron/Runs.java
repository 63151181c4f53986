import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.Date;
import java.util.TimeZone;

/** Reads lines of a time in milliseconds, a tab and an expression. Prints each one's next run. */
public class Runs {
  public static void main(String[] arguments) throws Exception {
    var input = new BufferedReader(new InputStreamReader(System.in));
    var output = new StringBuilder();
    for (String line; (line = input.readLine()) != null; ) {
      String[] parts = line.split("\t");
      long after = Long.parseLong(parts[0]);
      try {
        output.append(arguments[0].equals("quartz") ? byQuartz(parts[1], after) : bySpring(parts[1], after));
      } catch (Exception error) {
        output.append("refused");
      }
      output.append('\n');
    }
    System.out.print(output);
  }

  static Long byQuartz(String text, long after) throws Exception {
    var expression = new org.quartz.CronExpression(text);
    expression.setTimeZone(TimeZone.getTimeZone("UTC"));
    Date next = expression.getNextValidTimeAfter(new Date(after));
    return next == null ? null : next.getTime();
  }

  static Long bySpring(String text, long after) {
    ZonedDateTime start = Instant.ofEpochMilli(after).atZone(ZoneOffset.UTC);
    ZonedDateTime next = org.springframework.scheduling.support.CronExpression.parse(text).next(start);
    return next == null ? null : next.toInstant().toEpochMilli();
  }
}
