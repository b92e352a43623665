/* The private parts of OpenJDK 21's class library, where they differ from 17's. */
#include "vm/classlib/library.h"

#define THREAD_DETAILS "java/lang/Thread$FieldHolder"
#define VIRTUAL "java/lang/VirtualThread"
#define CONTINUATION "jdk/internal/vm/Continuation"
#define CHUNK "jdk/internal/vm/StackChunk"
#define FILE_SYSTEM "java/io/UnixFileSystem."
#define RANDOM_FILE "java/io/RandomAccessFile."
#define UNIX "sun/nio/fs/UnixNativeDispatcher."

static const struct injected_field injected_fields[] = {
    {"java/lang/Thread", "unused", "J"},
    {"java/lang/Thread", "unused", "I"},
    {"java/lang/Thread", "unused", "S"},
    {"java/lang/Thread", "unused", "Z"},
    {"java/lang/Class", "unused", TYPE_OBJECT},
    {"java/lang/invoke/CallSite", "unused", "J"},
    {"java/lang/invoke/CallSite", "unused", "J"},
    {CHUNK, "references", "[" TYPE_OBJECT},
    {CHUNK, "words", "[I"},
    {0},
};

/* These became Java code, which gives the same bits far more slowly: a square root takes a loop of 53 rounds. */
static const struct replaced_methods replaced_methods[] = {
    {"java.base", "java/lang/StrictMath",
     "sin cos tan asin acos atan atan2 log log10 sqrt sinh cosh tanh expm1 log1p IEEEremainder"},
    {0},
};

/* For a method that got a wrapper in Java, and a 0 after its own name. */
#define WRAPPED(name)       \
    {                       \
        name "0(", name "(" \
    }

static const struct renamed_native renamed_natives[] = {
    WRAPPED("java/lang/Object.wait"),
    WRAPPED("java/lang/Thread.yield"),
    WRAPPED("java/io/FileDescriptor.sync"),
    WRAPPED(RANDOM_FILE "length"),
    WRAPPED(RANDOM_FILE "readBytes"),
    WRAPPED(RANDOM_FILE "setLength"),
    WRAPPED(RANDOM_FILE "writeBytes"),
    WRAPPED(FILE_SYSTEM "checkAccess"),
    WRAPPED(FILE_SYSTEM "createDirectory"),
    WRAPPED(FILE_SYSTEM "createFileExclusively"),
    WRAPPED(FILE_SYSTEM "getLastModifiedTime"),
    WRAPPED(FILE_SYSTEM "getLength"),
    WRAPPED(FILE_SYSTEM "getSpace"),
    WRAPPED(FILE_SYSTEM "list"),
    WRAPPED(FILE_SYSTEM "setLastModifiedTime"),
    WRAPPED(FILE_SYSTEM "setPermission"),
    WRAPPED(FILE_SYSTEM "setReadOnly"),
    WRAPPED(UNIX "fchmod"),
    WRAPPED(UNIX "fchown"),
    WRAPPED(UNIX "fstat"),
    WRAPPED(UNIX "futimens"),
    WRAPPED(UNIX "futimes"),
    WRAPPED(UNIX "read"),
    WRAPPED(UNIX "readdir"),
    WRAPPED(UNIX "write"),
    WRAPPED("sun/nio/ch/NativeThread.current"),
    WRAPPED("sun/nio/ch/NativeThread.signal"),
    {"sun/nio/ch/UnixFileDispatcherImpl.allocationGranularity0", "sun/nio/ch/FileChannelImpl.initIDs"},
    {"sun/nio/ch/UnixFileDispatcherImpl.unmap0", "sun/nio/ch/FileChannelImpl.unmap0"},
    {"sun/nio/ch/UnixFileDispatcherImpl.", "sun/nio/ch/FileDispatcherImpl."},
    {"sun/nio/ch/UnixDispatcher.", "sun/nio/ch/FileDispatcherImpl."},
    {"sun/nio/ch/SocketDispatcher.write", "sun/nio/ch/FileDispatcherImpl.write"},
    {"sun/nio/ch/DatagramDispatcher.dup0", "sun/nio/ch/FileDispatcherImpl.dup0"},
    {"sun/nio/ch/FileDispatcherImpl.init0", "sun/nio/ch/FileDispatcherImpl.init"},
    {"java/net/InetAddress.isIPv6Supported", "java/net/InetAddressImplFactory.isIPv6Supported"},
    {"jdk/internal/io/JdkConsoleImpl.", "java/io/Console."},
    {"jdk/internal/reflect/DirectMethodHandleAccessor$NativeAccessor.",
     "jdk/internal/reflect/NativeMethodAccessorImpl."},
    {"jdk/internal/reflect/DirectConstructorHandleAccessor$NativeAccessor.",
     "jdk/internal/reflect/NativeConstructorAccessorImpl."},
    {"java/lang/Thread.ensureMaterializedForStackWalk",
     "java/security/AccessController.ensureMaterializedForStackWalk"},
    {0},
};

const struct class_library jdk21 = {
    .version = 21,
    .earlier = &jdk17,
    .injected_fields = injected_fields,
    .replaced_methods = replaced_methods,
    .renamed_natives = renamed_natives,
    .fields[FIELD_thread_details] = {"java/lang/Thread", "holder"},
    .fields[FIELD_thread_status] = {THREAD_DETAILS, "threadStatus"},
    .fields[FIELD_thread_group] = {THREAD_DETAILS, "group"},
    .fields[FIELD_thread_priority] = {THREAD_DETAILS, "priority"},
    .fields[FIELD_thread_daemon] = {THREAD_DETAILS, "daemon"},
    .fields[FIELD_thread_stack_bytes] = {THREAD_DETAILS, "stackSize"},
    .fields[FIELD_virtual_state] = {VIRTUAL, "state"},
    .fields[FIELD_virtual_continuation] = {VIRTUAL, "cont"},
    .fields[FIELD_continuation_chunk] = {CONTINUATION, "tail"},
    .fields[FIELD_continuation_scope] = {CONTINUATION, "scope"},
    .fields[FIELD_continuation_task] = {CONTINUATION, "target"},
    .fields[FIELD_task_thread] = {VIRTUAL "$VThreadContinuation$1", "val$vthread"},
    .fields[FIELD_chunk_references] = {CHUNK, "references"},
    .fields[FIELD_chunk_words] = {CHUNK, "words"},
    .fields[FIELD_chunk_reference_count] = {CHUNK, "sp"}, /* to Java it is empty while this is 0 */
    .fields[FIELD_entry_point_stub] = {"jdk/internal/foreign/abi/NativeEntryPoint", "downcallStubAddress"},
    .fields[FIELD_group_weak_children] = {"java/lang/ThreadGroup", "weaks"},

    .upcalls[UPCALL_link_call_site] = {LINKAGE, "linkCallSite",
                                       "(" TYPE_OBJECT "-I" TYPE_OBJECT TYPE_OBJECT TYPE_OBJECT TYPE_OBJECT
                                       "[" TYPE_OBJECT ")" TYPE_MEMBER},
    .upcalls[UPCALL_link_dynamic_constant] = {LINKAGE, "linkDynamicConstant",
                                              "(" TYPE_OBJECT "-I" TYPE_OBJECT TYPE_OBJECT TYPE_OBJECT TYPE_OBJECT
                                              ")" TYPE_OBJECT},
    .upcalls[UPCALL_continuation_enter] = {CONTINUATION, "enter", "(L" CONTINUATION ";Z)V"},
    .upcalls[UPCALL_direct_buffer_new] = {"java/nio/DirectByteBuffer", "<init>", "(J-IJ)V"},
    .upcalls[UPCALL_agent_new] = {"sun/instrument/InstrumentationImpl", "<init>", "(JZZZ)V"},
    .upcalls[UPCALL_group_add] = LIBRARY_GONE,
    .upcalls[UPCALL_launcher_show_version] = {"java/lang/VersionProps", "print", "(Z)V"},
};
