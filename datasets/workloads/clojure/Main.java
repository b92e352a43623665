import clojure.java.api.Clojure;

/** Clojure compiles and runs a program with macros, protocols, lazy sequences and transactions on several threads. */
public class Main {
    static final String PROGRAM = """
        (fn [scale]
          (let [next-seed #(mod (* % 16807) 2147483647)
                numbers (take (* 1500 scale) (iterate next-seed 42))
                accounts (vec (repeatedly 5 #(ref 1000)))
                transfer (fn [n] (dosync (alter (accounts (mod n 5)) - (mod n 17))
                                         (alter (accounts (mod (quot n 5) 5)) + (mod n 17))))
                tellers (mapv #(future (run! transfer %)) (partition-all (* 100 scale) (take (* 400 scale) numbers)))
                shapes (map #(if (even? %) (->Square (mod % 9)) (reify Shape (area [_] (/ (mod % 11) 7)))) numbers)]
            (run! deref tellers)
            (println "balances" (mapv deref accounts))
            (println "area" (transduce (map area) + shapes))
            (println "last digits" (into (sorted-map) (frequencies (map #(mod % 10) numbers))))
            (println "product" (count (str (reduce *' (take 200 numbers)))) "digits")
            (shutdown-agents)))
        """;
    static final String TYPES = """
        (defprotocol Shape (area [shape]))
        (defrecord Square [side] Shape (area [_] (* side side)))
        """;

    public static void main(String[] args) {
        var program = (clojure.lang.IFn) Clojure.var("clojure.core", "load-string").invoke(TYPES + PROGRAM);
        program.invoke(args.length > 0 ? Long.parseLong(args[0]) : 1L);
    }
}
