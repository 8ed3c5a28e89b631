% Appending one line at a time to a file.

shape(append, 1000).
shape(append, 10000).

run_shape(append, Size) :-
    forall(between(1, Size, N),
           setup_call_cleanup(open('log.txt', append, Stream), format(Stream, "line ~d of the log~n", [N]), close(Stream))),
    delete_file('log.txt').
