"""Java agents: transformation as classes load and later, JaCoCo, Mockito, and what is refused."""

import zipfile
from pathlib import Path

import harness
import jdks

JARS = "/usr/share/java"
SOURCES = Path(__file__).parent / "agents"

AGENT = """
import java.lang.instrument.*;
import java.security.ProtectionDomain;
import java.util.Arrays;

public class Agent implements ClassFileTransformer {
    static Instrumentation instrumentation;
    final String from, to;

    Agent(String from, String to) { this.from = from; this.to = to; }

    public static void premain(String arguments, Instrumentation given) {
        instrumentation = given;
        System.out.println("premain " + arguments);
        given.addTransformer(new Agent("second", "third!"), true);
        given.addTransformer(new Agent("first!", "second"));
    }

    public static void agentmain(String arguments, Instrumentation given) { premain(arguments, given); }

    public byte[] transform(Module module, ClassLoader loader, String name, Class<?> old, ProtectionDomain domain,
                            byte[] bytes) {
        if (name.equals("Untouched")) throw new IllegalStateException();
        if (!name.equals("Greeting") && !name.equals("java/util/zip/Adler32")) return null;
        System.out.println(name + " " + module.getName() + " " + (loader == null) + " " + (domain == null));
        var latin = java.nio.charset.StandardCharsets.ISO_8859_1;
        return new String(bytes, latin).replace(from, to).getBytes(latin);
    }
}

class Greeting { static String text() { return "first!"; } }
class Untouched { static String text() { return "first!"; } }

class Main {
    public static void main(String[] arguments) throws Exception {
        Instrumentation given = Agent.instrumentation;
        System.out.println(Greeting.text() + Untouched.text() + new java.util.zip.Adler32().getValue());
        for (Object each : new Object[] {new Object(), "", new long[3], new Thread(), Main.class, Agent.class,
                                         new java.util.HashMap<>(), new InternalError(), Main.class.getModule()})
            System.out.println(given.getObjectSize(each));
        System.out.println(Arrays.asList(given.getAllLoadedClasses()).contains(Greeting.class));
        for (ClassLoader loader : new ClassLoader[] {null, Main.class.getClassLoader()})
            System.out.println(Arrays.asList(given.getInitiatedClasses(loader)).contains(Greeting.class));
        given.retransformClasses(Greeting.class);
        System.out.println(Greeting.text());
        if (arguments.length > 0)
            com.sun.tools.attach.VirtualMachine.attach("" + ProcessHandle.current().pid()).getSystemProperties();
    }
}
"""

COVERED = """
public class Covered {
    static int sign(int n) { if (n < 0) return -1; if (n > 0) return 1; return 0; }
    static void never() { System.out.println("never"); }
    public static void main(String[] arguments) { System.out.println(sign(5) + sign(0)); }
}
"""


class OnEveryJdk:
    def make_jar(self, manifest, classes=None):
        with zipfile.ZipFile(self.directory / "agent.jar", "w") as jar:
            jar.writestr("META-INF/MANIFEST.MF", f"Manifest-Version: 1.0\r\n{manifest}\r\n")
            for file in (classes or harness.compile_java(Agent=AGENT)).iterdir():
                jar.write(file, file.name)

    def test_transforms_in_order_as_classes_load(self):
        self.make_jar("Premain-Class: Agent \r\nCan-Retransform-Classes: true")
        result = self.assert_like_hotspot("-Xshare:off", "-javaagent:agent.jar=a=b", "Main")
        self.assertIn("third!first!", result.stdout)

    def test_the_boot_class_path_serves_classes_and_resources_to_every_agent(self):
        classes = harness.compile_java(Booted="public class Booted {}", Early="""public class Early {
            public static void premain(String arguments) throws Exception {
                System.out.println(Booted.class.getClassLoader());
                ClassLoader platform = ClassLoader.getPlatformClassLoader();
                for (String name : new String[] {"Booted.class", "given", "note"})
                    System.out.println(java.util.Collections.list(platform.getResources(name)));
            }
            public static void main(String[] arguments) {} }""")
        for folder in ("real/notes", "appended"):
            (self.directory / folder).mkdir(parents=True)
        (self.directory / "appended/given").touch()
        (self.directory / "real/notes/note").touch()
        with zipfile.ZipFile(self.directory / "real/with space.jar", "w") as jar:
            jar.write(classes / "Booted.class", "Booted.class")
        self.make_jar("Premain-Class: Early\r\nBoot-Class-Path: absent.jar  with%20space.jar notes?query", classes)
        (self.directory / "agent.jar").rename(self.directory / "real/second.jar")
        (self.directory / "second.jar").symlink_to("real/second.jar")
        self.make_jar("Premain-Class: Early", classes)
        words = ["-Xshare:off", "-Xbootclasspath/a:appended", "-javaagent:agent.jar", "-javaagent:second.jar", "Early"]
        self.assertRegex(self.assert_like_hotspot(*words).stdout, r"^null\n.*Booted.class]\n.*given]\n.*note]\n")
        self.assertFalse(self.report("hunt", "--jobs", "1", "--trials", "2", *words)["found"])

    def test_an_executable_jar_starts_its_own_agent(self):
        self.make_jar("Main-Class: Main\r\nLauncher-Agent-Class: Agent\r\nCan-Retransform-Classes: true")
        self.assertIn("third!", self.assert_like_hotspot("-Xshare:off", "-jar", "agent.jar").stdout)

    def test_attaches_itself_and_redefines_classes_in_use(self):
        asm = f"{JARS}/asm-all.jar"
        self.make_jar("Agent-Class: Redefining\r\nCan-Retransform-Classes: true\r\nCan-Redefine-Classes: true",
                      harness.compile_files(SOURCES / "Redefining.java", options=["-cp", asm]))
        recorded = self.assert_like_hotspot("-Djdk.attach.allowAttachSelf", "-cp", f"agent.jar:{asm}", "Redefining")
        self.assertIn("aaaa aaaa 4900000\n", recorded.stdout)
        plain = self.report("verify", "last", *harness.stress_options(5000), env={"REPRISE_COMPILE_AFTER": "0"})
        self.assertEqual(plain["outcome"], "same")

    def test_objects_have_hotspots_sizes(self):
        self.make_jar("Premain-Class: Sizes", harness.compile_files(SOURCES / "Sizes.java"))
        printed = self.assert_like_hotspot("-Xshare:off", "-javaagent:agent.jar", "Sizes").stdout
        self.assertIn("java.lang.String 24\n", printed)


class LaterJdk(OnEveryJdk):
    def setUp(self):
        super().setUp()
        self.jdk = jdks.home(self.version)

    def test_a_parked_virtual_thread_ends_a_method_with_its_old_code(self):
        self.make_jar("Premain-Class: Parked\r\nCan-Retransform-Classes: true",
                      harness.compile_files(SOURCES / "Parked.java", jdk=jdks.home("21")))
        self.assertIn("beforeafter!after!", self.assert_like_hotspot("-javaagent:agent.jar", "Parked").stdout)

    def test_loading_an_agent_later_warns_unless_a_flag_decides(self):
        self.make_jar("Agent-Class: Agent\r\nCan-Retransform-Classes: true")
        classes = harness.compile_java(Late="""class Late { public static void main(String[] a) throws Exception {
            com.sun.tools.attach.VirtualMachine.attach("" + ProcessHandle.current().pid()).loadAgent("agent.jar");
        } }""")
        for flags, status, message in (([], 0, "loaded dynamically"), (["-XX:+EnableDynamicAgentLoading"], 0, ""),
                                       (["-XX:-EnableDynamicAgentLoading"], 1, "loading is not enabled")):
            words = [*flags, "-Djdk.attach.allowAttachSelf", "-cp", classes, "Late"]
            printed = self.reprise("run", *words, status=status).stderr
            self.assertEqual(printed, self.hotspot(*words, status=status).stderr)
            self.assertIn(message, printed)


class Jdk21(LaterJdk, harness.Case):
    version = "21"


class Jdk25(LaterJdk, harness.Case):
    version = "25"


class Agents(OnEveryJdk, harness.Case):
    def test_mockito_mocks_a_final_class(self):
        jars = ":".join(f"{JARS}/{name}.jar"
                        for name in ("mockito-core", "byte-buddy", "byte-buddy-agent", "objenesis"))
        classes = harness.compile_files(SOURCES / "Mocking.java", options=["-cp", jars])
        (self.directory / "mockito-extensions").mkdir()
        (self.directory / "mockito-extensions/org.mockito.plugins.MockMaker").write_text("mock-maker-inline")
        words = ["-cp", f".:{classes}:{jars}", "Mocking"]
        self.assertEqual(self.record(*words).stdout, "42 1\n")
        hunted = self.report("hunt", "--trials", "2", "--jobs", "1", *words)
        self.assertEqual((hunted["found"], hunted["trials"]), (False, 2))
        self.assertFalse(hunted["unsupported"])

    def test_refuses_the_rest_of_the_attach_api_by_name(self):
        self.make_jar("Premain-Class: Agent\r\nCan-Retransform-Classes: true")
        result = self.reprise("run", "-javaagent:agent.jar", "Main", "attach", status=1)
        self.assertIn("of the Attach API, reprise supports only loading a Java agent", result.stderr)

    def test_names_a_jar_that_is_no_agent(self):
        self.make_jar("Main-Class: Main")
        for jar, message in [("agent.jar", "Failed to find Premain-Class manifest attribute in agent.jar"),
                             ("absent.jar", "Error opening zip file or JAR manifest missing : absent.jar")]:
            self.assertIn(message, self.reprise("run", f"-javaagent:{jar}", "Main", status=1).stderr)

    def test_jacoco_measures_the_same_coverage(self):
        with zipfile.ZipFile(f"{JARS}/org.jacoco.agent.jar") as outer:
            outer.extract("jacocoagent.jar", self.directory)
        words = ["-javaagent:jacocoagent.jar=sessionid=test,append=false", "-cp",
                 harness.compile_java(Covered=COVERED), "Covered"]

        def probes():
            """What follows the header and the session's two times."""
            data = (self.directory / "jacoco.exec").read_bytes()
            (self.directory / "jacoco.exec").unlink()
            return data[data.index(b"test") + len("test") + 16:]

        self.hotspot(*words)
        expected = probes()
        self.record(*words)
        self.assertIn(b"Covered", expected)
        self.assertEqual(probes(), expected)
