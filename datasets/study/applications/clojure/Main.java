import clojure.java.api.Clojure;

/** Clojure updates a large persistent map, each time copying a path of it. */
public class Main {
    static final String PROGRAM = """
        (let [size 100000
              random (java.util.Random. 1)
              account (fn [n] {:id n :history (long-array 50) :tags [n :open]})
              accounts (reduce #(assoc %1 %2 (account %2)) {} (range size))]
          (println (count (reduce #(assoc %1 (long (.nextInt random size)) (account %2)) accounts (range (* 2 size))))
                   "accounts"))
        """;

    public static void main(String[] args) {
        Clojure.var("clojure.core", "load-string").invoke(PROGRAM);
    }
}
