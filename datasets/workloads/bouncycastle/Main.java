import java.security.*;
import java.security.spec.ECGenParameterSpec;
import java.util.HexFormat;
import java.util.Random;
import javax.crypto.*;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.bouncycastle.crypto.generators.SCrypt;
import org.bouncycastle.jce.provider.BouncyCastleProvider;

/** Bouncy Castle, as a security provider, hashes, encrypts and signs; the JDK's providers check what it made. */
public class Main {
    static String hex(byte[] bytes) {
        return HexFormat.of().formatHex(bytes, 0, 12);
    }

    static byte[] crypt(String provider, int mode, byte[] key, byte[] data) throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding", provider);
        cipher.init(mode, new SecretKeySpec(key, "AES"), new GCMParameterSpec(128, new byte[12]));
        return cipher.doFinal(data);
    }

    public static void main(String[] args) throws Exception {
        int scale = args.length > 0 ? Integer.parseInt(args[0]) : 1;
        Security.addProvider(new BouncyCastleProvider());
        byte[] message = new byte[20_000 * scale];
        new Random(1).nextBytes(message);
        for (String name : new String[] {"SHA3-256", "BLAKE2B-512", "WHIRLPOOL", "RIPEMD160"})
            System.out.println(name + " " + hex(MessageDigest.getInstance(name, "BC").digest(message)));

        byte[] key = SCrypt.generate("password".getBytes(), "salt".getBytes(), 64, 4, scale, 32);
        byte[] sealed = crypt("BC", Cipher.ENCRYPT_MODE, key, message);
        byte[] opened = crypt("SunJCE", Cipher.DECRYPT_MODE, key, sealed);
        System.out.println("AES-GCM " + hex(sealed) + " " + MessageDigest.isEqual(message, opened));

        SecureRandom seeded = SecureRandom.getInstance("SHA1PRNG", "SUN");
        seeded.setSeed(key);
        KeyPairGenerator generator = KeyPairGenerator.getInstance("EC", "BC");
        generator.initialize(new ECGenParameterSpec("secp256r1"), seeded);
        for (int i = 0; i < scale; i++) {
            KeyPair pair = generator.generateKeyPair();
            Signature signer = Signature.getInstance("SHA256withECDSA", "BC");
            signer.initSign(pair.getPrivate(), seeded);
            signer.update(message);
            byte[] signature = signer.sign();
            Signature checker = Signature.getInstance("SHA256withECDSA", "SunEC");
            checker.initVerify(pair.getPublic());
            checker.update(message);
            System.out.println("ECDSA " + hex(signature) + " " + checker.verify(signature));
        }
    }
}
