import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.regex.Pattern;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A fresh cluster for each test. `klamm` must be on the PATH. */
class Klamm implements BeforeEachCallback, AfterEachCallback {
  private final HttpClient http = HttpClient.newHttpClient();
  private final String scenario;
  private Process process;
  private String url;
  String bootstrap;

  Klamm(String scenario) {
    this.scenario = scenario;
  }

  @Override
  public void beforeEach(ExtensionContext context) throws IOException {
    process = new ProcessBuilder("klamm", "serve", scenario, "--port", "0", "--http-port", "0")
        .redirectError(ProcessBuilder.Redirect.INHERIT).start();
    String[] ready = process.inputReader().readLine().split("[ =]"); // ready bootstrap=... http=...
    bootstrap = ready[2];
    url = ready[4];
  }

  @Override
  public void afterEach(ExtensionContext context) {
    process.destroyForcibly();
  }

  void step(String verb, String target) throws Exception {
    post("/steps", "{\"%s\": \"%s\"}".formatted(verb, target));
  }

  /** Tells what the wire cannot show: that a record was `sent`, `failed` or `processed`. */
  void report(String client, String event, String id) throws Exception {
    post("/history", "[{\"client\": \"%s\", \"event\": \"%s\", \"id\": \"%s\"}]".formatted(client, event, id));
  }

  int count(String name) throws Exception {
    String result = call(HttpRequest.newBuilder(URI.create(url + "/result")));
    return Integer.parseInt(Pattern.compile("\"" + name + "\": *(\\w+)").matcher(result).results().findFirst().get().group(1));
  }

  private void post(String path, String json) throws Exception {
    call(HttpRequest.newBuilder(URI.create(url + path)).header("Content-Type", "application/json")
        .POST(HttpRequest.BodyPublishers.ofString(json)));
  }

  private String call(HttpRequest.Builder request) throws Exception {
    var response = http.send(request.build(), HttpResponse.BodyHandlers.ofString());
    if (response.statusCode() != 200) throw new IOException(response.body());
    return response.body();
  }
}
