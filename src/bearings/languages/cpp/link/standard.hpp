// What the standard library's functions return, so that calls through them resolve. Parameters are left out.
// `standard.py` picks the struct for a type, and gives each template parameter its meaning by its name.

struct anything {
  size_t size(), length(), count(), capacity(), strlen();
  bool empty(), has_value(), contains();
  std::string str(), to_string();
  const char *c_str(), *what(), *strerror();
};

template <class Self>
struct text : anything {
  Self substr(), append(), assign();
  const char* data();
  size_t find(), rfind(), find_first_of(), find_last_of(), find_first_not_of(), find_last_not_of();
  char front(), back(), at();
};

template <class Element>
struct range : anything {
  iterator<Element> begin(), end(), cbegin(), cend(), rbegin(), rend(), crbegin(), crend();
  iterator<Element> find(), lower_bound(), upper_bound(), erase();
};

template <class Element, class Held, class Indexed>
struct container : range {
  iterator<Element> insert(), emplace(), emplace_hint();
  pair<iterator<Element>, iterator<Element>> equal_range();
  Held* data();
  Indexed front(), back(), top(), at(), emplace_back(), emplace_front();
  Indexed first(), last(), takeFirst(), takeLast(), value();  // Qt's.
};

template <class Element>
struct unique_keys : container {
  pair<iterator<Element>, bool> insert(), emplace(), try_emplace(), insert_or_assign();
};

// A smart pointer, an optional, an atomic, or another library's template.
template <class First, class Held, class Pointee>
struct holder : range {
  shared_ptr<First> lock();
  Pointee *get(), *release(), *data(), *Get();
  Held load(), exchange(), value(), value_or(), fetch_add(), fetch_sub();
  Held front(), back(), top(), at(), emplace_back(), emplace_front(), first(), last(), takeFirst(), takeLast();
};

template <class First>
struct giver : holder {
  First get();
};

// `Written` is a call's first template argument, and `Given` its first argument.
template <class Written, class Given, class Element>
struct functions : anything {
  Given find(), find_if(), find_if_not(), lower_bound(), upper_bound(), min_element(), max_element();
  Given remove(), remove_if(), unique(), partition_point(), adjacent_find();
  Given* addressof();
  iterator<Element> begin(), end(), cbegin(), cend();
  unique_ptr<Written> make_unique();
  shared_ptr<Written> make_shared(), static_pointer_cast(), dynamic_pointer_cast();
  shared_ptr<Written> const_pointer_cast(), reinterpret_pointer_cast();
};

// The functions of the C library and POSIX that projects also define, for platforms that lack them or to spy on them.
struct c_library {
  void malloc(), calloc(), realloc(), free(), aligned_alloc(), posix_memalign(), memalign(), alloca(), abort(), exit();
  void memcpy(), memmove(), memset(), memcmp(), memchr(), memrchr(), memmem(), bzero(), qsort(), bsearch(), atexit();
  void strlen(), strnlen(), strcpy(), strncpy(), strlcpy(), strcat(), strncat(), strlcat(), strcmp(), strncmp();
  void strcasecmp(), strncasecmp(), strchr(), strrchr(), strstr(), strcasestr(), strdup(), strndup(), strsep();
  void strtok(), strtok_r(), strerror(), strerror_r(), strtol(), strtoul(), strtoll(), strtoull(), strtod(), atoi();
  void printf(), fprintf(), sprintf(), snprintf(), vprintf(), vfprintf(), vsnprintf(), asprintf(), vasprintf();
  void fopen(), fdopen(), fclose(), fread(), fwrite(), fflush(), fseek(), ftell(), fgets(), fputs(), puts(), getline();
  void open(), close(), read(), write(), pread(), pwrite(), lseek(), fsync(), ftruncate(), fcntl(), ioctl(), pipe();
  void dup(), dup2(), stat(), fstat(), lstat(), access(), unlink(), rename(), mkdir(), rmdir(), realpath(), mkstemp();
  void opendir(), readdir(), closedir(), getcwd(), chdir(), isatty(), fileno(), mmap(), munmap(), fork(), getpid();
  void getenv(), setenv(), unsetenv(), getopt(), getopt_long(), signal(), sigaction(), kill(), sleep(), usleep();
  void time(), nanosleep(), gettimeofday(), clock_gettime(), localtime_r(), gmtime_r(), strftime(), strptime();
  void socket(), bind(), listen(), accept(), connect(), send(), recv(), select(), poll(), setsockopt(), getsockopt();
  void getaddrinfo(), freeaddrinfo(), inet_ntop(), inet_pton(), rand(), random(), srand(), dlopen(), dlsym();
  void pthread_create(), pthread_join(), pthread_mutex_lock(), pthread_mutex_unlock(), pthread_once();
};
