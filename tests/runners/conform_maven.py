"""Maven, with a JVM for each class, two executions and parameters for JUnit."""
from conformance import Native
from java import jupiter, prepare_maven, reported_verdicts, start

ONLY = "run"
PLAIN_ONLY = True


def prepare(project):
    pom = prepare_maven(project, """
        <configuration>
          <failIfNoTests>true</failIfNoTests><excludedGroups>slow</excludedGroups>
          <properties><configurationParameters>
            junit.jupiter.testinstance.lifecycle.default=per_class
          </configurationParameters></properties>
        </configuration>
        <executions>
          <execution><id>default-test</id>
            <configuration><reuseForks>false</reuseForks><forkCount>2</forkCount></configuration>
          </execution>
          <execution><id>again</id><goals><goal>test</goal></goals>
            <configuration><includes><include>**/Mode*</include></includes>
              <argLine>-Dbroken=true</argLine></configuration>
          </execution>
        </executions>""")
    start(project, "java", {"pom.xml": pom, **jupiter("ModeTest", (
        '@BeforeAll void up() { } @Test void steady() { } @Tag("slow") @Test void slow() { }\n'
        '@Test void sensitive() { Assertions.assertFalse(Boolean.getBoolean("broken")); }'))})


def native(project):
    done = project.call("mvn", "test", status=None)
    for dump in list(project.path.rglob("*.dump*")):
        dump.unlink()
    return Native(reported_verdicts(project.path.glob("target/*-reports/TEST-*.xml")),
                  done.returncode)


def check_more(project):
    assert not list(project.path.rglob("*.dump*"))
