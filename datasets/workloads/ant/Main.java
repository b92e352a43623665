import java.io.File;
import java.nio.file.*;
import java.util.Random;
import org.apache.tools.ant.*;

/** Ant runs a build that filters, archives, unpacks and checksums files, in parallel and with child processes. */
public class Main {
    static final String BUILD = """
        <project default="report">
          <macrodef name="pack">
            <attribute name="kind"/>
            <sequential>
              <copy todir="staged/@{kind}">
                <fileset dir="source" includes="**/*.@{kind}"/>
                <filterchain><expandproperties/><replaceregex pattern="(\\d)z" replace="\\1-" flags="g"/></filterchain>
              </copy>
            </sequential>
          </macrodef>
          <target name="stage">
            <property name="version" value="1.7"/>
            <parallel><pack kind="txt"/><pack kind="ini"/></parallel>
          </target>
          <target name="archive" depends="stage">
            <jar destfile="all.jar" basedir="staged"/>
            <tar destfile="all.tar.gz" compression="gzip"><zipfileset src="all.jar" excludes="META-INF/**"/></tar>
            <untar src="all.tar.gz" compression="gzip" dest="unpacked"/>
            <chmod perm="600"><fileset dir="unpacked"/></chmod>
          </target>
          <target name="report" depends="archive">
            <checksum algorithm="SHA-1" todir="sums" totalproperty="sum"><fileset dir="unpacked"/></checksum>
            <concat destfile="all.txt"><sort><fileset dir="unpacked"/></sort></concat>
            <exec executable="wc" input="all.txt" outputproperty="words" failonerror="true"><arg value="-w"/></exec>
            <resourcecount property="files"><fileset dir="unpacked"><contains text="1.7"/></fileset></resourcecount>
            <delete dir="${basedir}"/>
          </target>
        </project>
        """;

    public static void main(String[] args) throws Exception {
        Path folder = Files.createTempDirectory("ant");
        Random random = new Random(1);
        for (int i = 40 * (args.length > 0 ? Integer.parseInt(args[0]) : 1); i > 0; i--) {
            StringBuilder text = new StringBuilder("version ${version}\n");
            for (int n = 0; n < 30; n++) text.append(Long.toString(random.nextLong(), 36)).append(n % 5 < 4 ? ' ' : '\n');
            Path part = Files.createDirectories(folder.resolve("source/part" + i % 7));
            Files.writeString(part.resolve(i + (i % 3 == 0 ? ".ini" : ".txt")), text);
        }
        File build = Files.writeString(folder.resolve("build.xml"), BUILD).toFile();
        Project project = new Project();
        project.init();
        ProjectHelper.configureProject(project, build);
        project.executeTarget(project.getDefaultTarget());
        System.out.println(project.replaceProperties("${files} files, ${words} words, sum ${sum}"));
    }
}
