package java.lang;

import java.io.ByteArrayOutputStream;
import java.nio.charset.Charset;
import java.util.AbstractMap;
import java.util.AbstractSet;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import jdk.internal.misc.VM;

/**
 * Asks the world for one environment variable at a time, so that a recording holds no others.
 *
 * ProcessEnvironment reads them all when it is initialised. So the library's calls of its static methods are linked to
 * those below (vm/natives/lang/environment.h), which leave it alone until the program takes the whole map or reaches it by
 * reflection. From then on it answers everything, with whatever a test library has written into it.
 *
 * An instance is the environment of a child, kept as the changes to this process's. Its types are Object so that no
 * bridge method stands between the caller and put or remove.
 */
@SuppressWarnings("unchecked")
final class OnDemandEnvironment extends AbstractMap<Object, Object> {
    /** In place of the number of variables in a block: it has changes, as WORLD_SPAWN_WITH_CHANGES describes them. */
    private static final int CHANGES = -1;

    /** How ProcessEnvironment spells names and values. */
    private static final Charset CHARSET = "17".equals(VM.getSavedProperty("java.specification.version"))
            ? Charset.defaultCharset()
            : Charset.forName(VM.getSavedProperty("sun.jnu.encoding"));

    private static final Map<Text, Optional<String>> ANSWERS = new ConcurrentHashMap<>();

    /** A null value is a removal. */
    private final Map<Text, Text> changes;
    private boolean inherits;
    /** The library's own map, which has taken over; or null. */
    private Map<Object, Object> whole;

    private OnDemandEnvironment(Map<Text, Text> changes, boolean inherits) {
        this.changes = changes;
        this.inherits = inherits;
    }

    /** Null if the variable is not set. */
    private static native byte[] ask(byte[] name);

    private static native boolean hasReadAll();

    /** Whether the method that calls this one returns to an instruction that drops its result. */
    private static native boolean isResultDropped();

    static String getenv(String name) {
        return hasReadAll() ? ProcessEnvironment.getenv(name) : inherited(new Text(name));
    }

    static Map<String, String> getenv() {
        return ProcessEnvironment.getenv();
    }

    static Map<String, String> environment() {
        return hasReadAll() ? ProcessEnvironment.environment()
                            : new OnDemandEnvironment(new LinkedHashMap<>(), true).ofStrings();
    }

    static Map<String, String> emptyEnvironment(int capacity) {
        return hasReadAll() ? ProcessEnvironment.emptyEnvironment(capacity)
                            : new OnDemandEnvironment(new HashMap<>(capacity), false).ofStrings();
    }

    static byte[] toEnvironmentBlock(Map<String, String> map, int[] count) {
        if ((Object) map instanceof OnDemandEnvironment child)
            return child.block(count);
        return hasReadAll() ? ProcessEnvironment.toEnvironmentBlock(map, count) : null;
    }

    private static String inherited(Text name) {
        Optional<String> answer = ANSWERS.get(name);
        if (answer == null) {
            byte[] value = ask(name.bytes);
            ANSWERS.putIfAbsent(name, value == null ? Optional.empty() : Optional.of(new String(value, CHARSET)));
            answer = ANSWERS.get(name);
        }
        return answer.orElse(null);
    }

    private Map<String, String> ofStrings() {
        return (Map<String, String>) (Map<?, ?>) this;
    }

    private byte[] block(int[] count) {
        if (whole != null)
            return ProcessEnvironment.toEnvironmentBlock((Map<String, String>) (Map<?, ?>) whole, count);
        ByteArrayOutputStream block = new ByteArrayOutputStream();
        for (Entry<Text, Text> change : changes.entrySet()) {
            block.writeBytes(change.getKey().bytes);
            if (change.getValue() != null) {
                block.write('=');
                block.writeBytes(change.getValue().bytes);
            }
            block.write(0);
        }
        count[0] = inherits ? CHANGES : changes.size();
        return block.toByteArray();
    }

    private Map<Object, Object> whole() {
        if (whole == null) {
            Map<String, String> all = ProcessEnvironment.environment();
            for (Entry<Text, Text> change : changes.entrySet()) {
                if (change.getValue() == null)
                    all.remove(change.getKey().string);
                else
                    all.put(change.getKey().string, change.getValue().string);
            }
            whole = (Map<Object, Object>) (Map<?, ?>) all;
        }
        return whole;
    }

    private String valueOf(Text name) {
        Text value = changes.get(name);
        return value != null ? value.string : inherits && !changes.containsKey(name) ? inherited(name) : null;
    }

    @Override
    public Object get(Object name) {
        return whole != null ? whole.get(name) : valueOf(new Text((String) name));
    }

    @Override
    public boolean containsKey(Object name) {
        return get(name) != null;
    }

    /** To replace or remove a secret is not to ask for it, so only a caller that uses the old value gets it. */
    @Override
    public Object put(Object name, Object value) {
        if (whole != null)
            return whole.put(name, value);
        Text variable = Text.ofName((String) name), text = Text.ofValue((String) value);
        String old = isResultDropped() ? null : valueOf(variable);
        changes.put(variable, text);
        return old;
    }

    @Override
    public Object remove(Object name) {
        if (whole != null)
            return whole.remove(name);
        Text variable = new Text((String) name);
        String old = isResultDropped() ? null : valueOf(variable);
        if (inherits && Text.isName(variable.string))
            changes.put(variable, null);
        else
            changes.remove(variable);
        return old;
    }

    @Override
    public void clear() {
        if (whole != null) {
            whole.clear();
        } else {
            changes.clear();
            inherits = false;
        }
    }

    @Override
    public boolean containsValue(Object value) {
        return inherits ? whole().containsValue(value) : changes.containsValue(new Text((String) value));
    }

    @Override
    public Set<Object> keySet() {
        return inherits ? whole().keySet() : super.keySet();
    }

    @Override
    public Collection<Object> values() {
        return inherits ? whole().values() : super.values();
    }

    @Override
    public Set<Entry<Object, Object>> entrySet() {
        return inherits ? whole().entrySet() : new OwnEntries();
    }

    /** The entries of an environment that inherits nothing. */
    private final class OwnEntries extends AbstractSet<Entry<Object, Object>> {
        @Override
        public int size() {
            return changes.size();
        }

        @Override
        public Iterator<Entry<Object, Object>> iterator() {
            Iterator<Entry<Text, Text>> entries = changes.entrySet().iterator();
            return new Iterator<>() {
                @Override
                public boolean hasNext() {
                    return entries.hasNext();
                }

                @Override
                public Entry<Object, Object> next() {
                    Entry<Text, Text> entry = entries.next();
                    return new SimpleEntry<>(entry.getKey().string, entry.getValue().string) {
                        @Override
                        public Object setValue(Object value) {
                            entry.setValue(Text.ofValue((String) value));
                            return super.setValue(value);
                        }
                    };
                }

                @Override
                public void remove() {
                    entries.remove();
                }
            };
        }
    }

    /** A name or a value. Two are equal if the host spells them alike. */
    private static final class Text {
        final String string;
        final byte[] bytes;

        Text(String string) {
            this.string = string;
            bytes = string.getBytes(CHARSET);
        }

        static boolean isName(String name) {
            return name.indexOf('=') < 0 && name.indexOf(0) < 0;
        }

        static Text ofName(String name) {
            if (!isName(name))
                throw invalid("name", name);
            return new Text(name);
        }

        static Text ofValue(String value) {
            if (value.indexOf(0) >= 0)
                throw invalid("value", value);
            return new Text(value);
        }

        private static IllegalArgumentException invalid(String part, String text) {
            return new IllegalArgumentException("Invalid environment variable " + part + ": \"" + text + "\"");
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Text text && Arrays.equals(bytes, text.bytes);
        }

        @Override
        public int hashCode() {
            return Arrays.hashCode(bytes);
        }
    }
}
