/* The class library's private fields that readers of a heap graph know, by the role that they have.
 *
 * A graph may be a dump of any JDK, so vm/classlib cannot answer for it. A look-up of a field that this JDK lacks gives
 * 0, and the reader must do without. */
#pragma once

#define JDK_STRING_UNITS "value"   /* char[] or byte[] */
#define JDK_STRING_CODER "coder"   /* from JDK 9 on */
#define JDK_STRING_OFFSET "offset" /* this and the next up to JDK 6 */
#define JDK_STRING_COUNT "count"
#define JDK_BOX_VALUE "value"
#define JDK_ENUM_NAME "name"

#define JDK_THREAD_NAME "name"
#define JDK_THREAD_TASK "target"
#define JDK_THREAD_LOCALS "threadLocals"
#define JDK_THREAD_INHERITABLE_LOCALS "inheritableThreadLocals"
#define JDK_LOCAL_MAP_TABLE "table"
#define JDK_LOCAL_ENTRY_VALUE "value"
#define JDK_THREAD_ID "tid"
#define JDK_THREAD_HOLDER "holder" /* has the next two, from JDK 19 on */
#define JDK_THREAD_STATUS "threadStatus"
#define JDK_THREAD_DAEMON "daemon"
#define JDK_THREAD_BLOCKER "parkBlocker"
#define JDK_SYNCHRONIZER_OWNER "exclusiveOwnerThread"

#define JDK_VIRTUAL_THREAD "java.lang.VirtualThread"
#define JDK_VIRTUAL_CONTINUATION "cont"
#define JDK_VIRTUAL_CARRIER "carrierThread"
#define JDK_VIRTUAL_STATE "state"
#define JDK_VIRTUAL_BODY_TASK "val$task"
#define JDK_CONTINUATION_BODY "target"
#define JDK_CONTINUATION_CHUNK "tail"
#define JDK_WRAPPER_TASK "task"
#define JDK_FUTURE_TASK "callable"

#define JDK_REFERENCE_REFERENT "referent"
#define JDK_REFERENCE_NEXT_PENDING "discovered"
#define JDK_REFERENCE_NEXT_QUEUED "next"

#define JDK_QUEUE_CAPACITY "capacity"
#define JDK_ENTRY_KEY "key"
#define JDK_DESCRIPTOR_NUMBER "fd"
#define JDK_DOMAIN_SOURCE "codesource"
#define JDK_SOURCE_LOCATION "locationNoFragString"

#define JDK_THREAD_POOL_QUEUE "workQueue"
#define JDK_THREAD_POOL_LIMIT "maximumPoolSize"
#define JDK_FORK_JOIN_QUEUES "queues"

#define JDK_COLLECTION_SIZE "size"
#define JDK_COLLECTION_COUNT "count"
#define JDK_VECTOR_SIZE "elementCount"
#define JDK_LIST_ELEMENTS "elementData"
#define JDK_COPYING_LIST_ELEMENTS "array"
#define JDK_PRIORITY_QUEUE_ELEMENTS "queue"
#define JDK_DEQUE_ELEMENTS "elements"
#define JDK_DEQUE_HEAD "head"
#define JDK_DEQUE_TAIL "tail"
#define JDK_CHAIN_FIRST "first"
#define JDK_LINKED_MAP_FIRST "head"
#define JDK_MAP_TABLE "table"
#define JDK_TREE_ROOT "root"
#define JDK_INNER_MAP "map"
#define JDK_INNER_TREE "m"
#define JDK_CONCURRENT_MAP_TABLE_CLASS "java.util.concurrent.ConcurrentHashMap$Node[]"
#define JDK_CONCURRENT_MAP_SIZE "baseCount"
#define JDK_CONCURRENT_MAP_CELLS "counterCells"
#define JDK_CELL_VALUE "value"
#define JDK_NODE_NEXT "next"
#define JDK_NODE_AFTER "after"
#define JDK_NODE_LEFT "left"
#define JDK_NODE_RIGHT "right"
#define JDK_NODE_ITEM "item"
#define JDK_ENTRY_KEY "key"
#define JDK_ENTRY_VALUE "value"
#define JDK_CONCURRENT_ENTRY_VALUE "val"

#define JDK_BUFFER_CLEANER "cleaner"
#define JDK_BUFFER_MAPPED_FILE "fd"
#define JDK_BUFFER_CAPACITY "capacity"

#define JDK_UNSAFE_REFERENCE_BYTES "ARRAY_OBJECT_INDEX_SCALE"
#define JDK_UNSAFE_ARRAY_START "ARRAY_BYTE_BASE_OFFSET"
