package reprise;

/**
 * What a name such as CLASS, CLASS#METHOD or CLASS#METHOD[2] stands for.
 *
 * @param root the class that a framework is given: for an inner class, the one around it
 * @param type null for an inner class that the root only inherits
 * @param method null for a whole class
 */
record Selection(String name, Class<?> root, Class<?> type, String method) {
    static Selection of(String name) throws ClassNotFoundException {
        int hash = name.indexOf('#'), bracket = name.indexOf('[');
        String className = hash < 0 ? name : name.substring(0, hash);
        Class<?> type = Reflect.find(className), root = type;
        for (int end = className.length(); root == null && (end = className.lastIndexOf('$', end - 1)) > 0; )
            root = Reflect.find(className.substring(0, end));
        if (root == null) throw new ClassNotFoundException(className);
        while (Reflect.isInner(root)) root = root.getEnclosingClass();
        return new Selection(name, root, type, hash < 0 ? null : name.substring(hash + 1, bracket > hash ? bracket : name.length()));
    }

    /** Whether the test is this, or a part of it. */
    boolean covers(String test) {
        return test.startsWith(name)
                && (test.length() == name.length() || (method == null ? "#$" : "[").indexOf(test.charAt(name.length())) >= 0);
    }

    /** The numbers in brackets by which this goes beyond the test's name; null if it does not. */
    String[] invocationOf(String test) {
        boolean isOne = name.startsWith(test) && name.startsWith("[", test.length()) && name.endsWith("]");
        return isOne ? name.substring(test.length() + 1, name.length() - 1).split("]\\[") : null;
    }
}
