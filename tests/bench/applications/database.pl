% Queries over a company's staff, projects and offices, held as static facts.
% Exercises joins on any argument, negation, and grouping with setof/3 and findall/3.

top :-
    findall(A-B, paid_more_than_colleague(A, B), Pairs), length(Pairs, N1),
    findall(P, remote_only(P), Projects), length(Projects, N2),
    findall(A-B, reports_to(A, B), Lines), length(Lines, N3),
    findall(City-Total, payroll(City, Total), Payrolls),
    findall(A-C, introduces(A, C), Links), sort(Links, Distinct), length(Distinct, N4),
    [N1, N2, N3, N4|Payrolls] == [650, 13, 2006, 703, cork-921, graz-2553, lima-1965, oslo-2383, pune-1792].

paid_more_than_colleague(A, B) :-
    works_on(A, P), works_on(B, P),
    employee(A, D, SA, _), employee(B, D2, SB, _), D \== D2, SA > SB + 10.

remote_only(P) :-
    project(P, City), \+ ( works_on(E, P), employee(E, D, _, _), department(D, City) ).

reports_to(E, Boss) :- employee(E, _, _, Boss), Boss \== none.
reports_to(E, Boss) :- employee(E, _, _, Middle), Middle \== none, reports_to(Middle, Boss).

payroll(City, Total) :-
    setof(C, D^department(D, C), Cities), member(City, Cities),
    findall(S, (department(Dept, City), employee(_, Dept, S, _)), Salaries),
    add_up(Salaries, 0, Total).

introduces(A, C) :-
    employee(A, d0, _, _), works_on(A, P), works_on(B, P), A \== B,
    works_on(B, Q), Q \== P, works_on(C, Q), \+ works_on(C, P).

add_up([], Sum, Sum).
add_up([X|Xs], Sum0, Sum) :- Sum1 is Sum0 + X, add_up(Xs, Sum1, Sum).

department(d0, oslo). department(d1, lima). department(d2, pune).
department(d3, cork). department(d4, graz). department(d5, oslo).
department(d6, lima). department(d7, pune). department(d8, cork).
department(d9, graz). department(d10, oslo). department(d11, lima).

project(p0, graz). project(p1, pune). project(p2, pune).
project(p3, graz). project(p4, oslo). project(p5, cork).
project(p6, lima). project(p7, oslo). project(p8, lima).
project(p9, oslo). project(p10, pune). project(p11, cork).
project(p12, lima). project(p13, cork). project(p14, graz).
project(p15, oslo). project(p16, graz). project(p17, lima).
project(p18, oslo). project(p19, lima). project(p20, cork).
project(p21, pune). project(p22, lima). project(p23, cork).
project(p24, lima). project(p25, oslo). project(p26, lima).
project(p27, graz). project(p28, graz). project(p29, cork).
project(p30, lima). project(p31, lima). project(p32, oslo).
project(p33, oslo). project(p34, lima). project(p35, lima).
project(p36, lima). project(p37, lima). project(p38, pune).
project(p39, pune). project(p40, lima). project(p41, graz).
project(p42, lima). project(p43, lima). project(p44, lima).

employee(e0, d6, 68, none). employee(e1, d0, 76, e0). employee(e2, d2, 48, e1).
employee(e3, d1, 72, e2). employee(e4, d9, 30, e3). employee(e5, d1, 69, e3).
employee(e6, d4, 91, e5). employee(e7, d5, 53, e6). employee(e8, d7, 52, e4).
employee(e9, d4, 32, e6). employee(e10, d6, 32, e9). employee(e11, d6, 76, e8).
employee(e12, d9, 31, e9). employee(e13, d0, 53, e10). employee(e14, d3, 45, e13).
employee(e15, d3, 89, e12). employee(e16, d8, 75, e12). employee(e17, d7, 43, e13).
employee(e18, d4, 34, e15). employee(e19, d1, 56, e14). employee(e20, d8, 76, e12).
employee(e21, d5, 65, e18). employee(e22, d1, 69, e21). employee(e23, d5, 69, e13).
employee(e24, d1, 49, e23). employee(e25, d11, 69, e19). employee(e26, d2, 36, e14).
employee(e27, d9, 98, e19). employee(e28, d0, 60, e25). employee(e29, d9, 74, e27).
employee(e30, d4, 88, e25). employee(e31, d6, 48, e16). employee(e32, d10, 34, e31).
employee(e33, d5, 56, e20). employee(e34, d11, 46, e30). employee(e35, d1, 51, e30).
employee(e36, d5, 49, e19). employee(e37, d6, 67, e22). employee(e38, d7, 51, e35).
employee(e39, d7, 92, e29). employee(e40, d7, 65, e29). employee(e41, d7, 81, e24).
employee(e42, d1, 78, e38). employee(e43, d2, 93, e31). employee(e44, d2, 41, e37).
employee(e45, d4, 95, e39). employee(e46, d8, 76, e25). employee(e47, d5, 34, e32).
employee(e48, d5, 65, e39). employee(e49, d4, 67, e34). employee(e50, d10, 52, e43).
employee(e51, d0, 90, e42). employee(e52, d4, 71, e47). employee(e53, d4, 89, e35).
employee(e54, d8, 75, e38). employee(e55, d4, 74, e50). employee(e56, d6, 74, e54).
employee(e57, d2, 87, e39). employee(e58, d5, 96, e33). employee(e59, d8, 51, e35).
employee(e60, d5, 91, e39). employee(e61, d11, 40, e53). employee(e62, d10, 83, e36).
employee(e63, d9, 96, e57). employee(e64, d4, 64, e33). employee(e65, d3, 50, e60).
employee(e66, d9, 53, e47). employee(e67, d10, 53, e35). employee(e68, d7, 58, e44).
employee(e69, d0, 47, e41). employee(e70, d5, 53, e65). employee(e71, d3, 34, e61).
employee(e72, d7, 74, e60). employee(e73, d10, 39, e49). employee(e74, d3, 77, e37).
employee(e75, d5, 81, e54). employee(e76, d6, 44, e73). employee(e77, d5, 34, e73).
employee(e78, d9, 68, e45). employee(e79, d4, 95, e60). employee(e80, d9, 67, e62).
employee(e81, d2, 83, e66). employee(e82, d9, 98, e64). employee(e83, d7, 48, e51).
employee(e84, d9, 78, e78). employee(e85, d7, 55, e50). employee(e86, d9, 41, e65).
employee(e87, d10, 30, e67). employee(e88, d1, 71, e80). employee(e89, d9, 48, e64).
employee(e90, d10, 78, e72). employee(e91, d6, 58, e76). employee(e92, d4, 91, e91).
employee(e93, d6, 79, e56). employee(e94, d9, 63, e66). employee(e95, d7, 62, e73).
employee(e96, d0, 70, e67). employee(e97, d7, 66, e57). employee(e98, d7, 33, e56).
employee(e99, d10, 86, e64). employee(e100, d4, 35, e58). employee(e101, d6, 31, e80).
employee(e102, d8, 65, e66). employee(e103, d7, 34, e66). employee(e104, d7, 64, e61).
employee(e105, d11, 66, e70). employee(e106, d7, 90, e86). employee(e107, d10, 45, e54).
employee(e108, d2, 68, e72). employee(e109, d8, 73, e93). employee(e110, d4, 97, e56).
employee(e111, d7, 74, e78). employee(e112, d10, 46, e58). employee(e113, d0, 62, e91).
employee(e114, d7, 43, e113). employee(e115, d10, 54, e57). employee(e116, d6, 84, e96).
employee(e117, d9, 91, e112). employee(e118, d6, 90, e84). employee(e119, d10, 55, e116).
employee(e120, d4, 89, e113). employee(e121, d1, 68, e113). employee(e122, d0, 85, e98).
employee(e123, d4, 90, e119). employee(e124, d4, 48, e72). employee(e125, d7, 93, e124).
employee(e126, d5, 98, e72). employee(e127, d6, 36, e71). employee(e128, d11, 59, e98).
employee(e129, d1, 38, e67). employee(e130, d5, 84, e73). employee(e131, d6, 92, e71).
employee(e132, d1, 45, e94). employee(e133, d9, 44, e83). employee(e134, d4, 86, e86).
employee(e135, d2, 53, e119). employee(e136, d2, 38, e95). employee(e137, d0, 43, e116).
employee(e138, d11, 39, e104). employee(e139, d0, 45, e120). employee(e140, d9, 47, e71).
employee(e141, d6, 41, e110). employee(e142, d10, 92, e133). employee(e143, d5, 77, e78).
employee(e144, d2, 67, e91). employee(e145, d9, 94, e109). employee(e146, d8, 58, e106).
employee(e147, d1, 60, e105). employee(e148, d4, 96, e91). employee(e149, d3, 77, e132).

works_on(e0, p24). works_on(e0, p11). works_on(e1, p8).
works_on(e1, p1). works_on(e2, p41). works_on(e2, p21).
works_on(e3, p5). works_on(e3, p36). works_on(e4, p42).
works_on(e4, p2). works_on(e5, p5). works_on(e5, p7).
works_on(e6, p32). works_on(e6, p38). works_on(e7, p29).
works_on(e7, p15). works_on(e8, p24). works_on(e8, p29).
works_on(e9, p30). works_on(e9, p20). works_on(e10, p6).
works_on(e10, p33). works_on(e11, p1). works_on(e11, p34).
works_on(e12, p24). works_on(e12, p3). works_on(e13, p9).
works_on(e13, p27). works_on(e14, p43). works_on(e14, p14).
works_on(e15, p7). works_on(e15, p5). works_on(e16, p42).
works_on(e16, p31). works_on(e17, p13). works_on(e17, p8).
works_on(e18, p44). works_on(e18, p39). works_on(e19, p24).
works_on(e19, p22). works_on(e20, p15). works_on(e20, p18).
works_on(e21, p21). works_on(e21, p39). works_on(e22, p22).
works_on(e22, p24). works_on(e23, p24). works_on(e23, p8).
works_on(e24, p22). works_on(e24, p41). works_on(e25, p18).
works_on(e25, p40). works_on(e26, p27). works_on(e26, p23).
works_on(e27, p33). works_on(e27, p2). works_on(e28, p37).
works_on(e28, p36). works_on(e29, p13). works_on(e29, p11).
works_on(e30, p25). works_on(e30, p4). works_on(e31, p6).
works_on(e31, p2). works_on(e32, p2). works_on(e32, p11).
works_on(e33, p12). works_on(e33, p2). works_on(e34, p31).
works_on(e34, p30). works_on(e35, p42). works_on(e35, p22).
works_on(e36, p0). works_on(e36, p27). works_on(e37, p30).
works_on(e37, p19). works_on(e38, p39). works_on(e38, p27).
works_on(e39, p20). works_on(e39, p29). works_on(e40, p29).
works_on(e40, p6). works_on(e41, p12). works_on(e41, p9).
works_on(e42, p41). works_on(e42, p10). works_on(e43, p4).
works_on(e43, p23). works_on(e44, p24). works_on(e44, p30).
works_on(e45, p9). works_on(e45, p35). works_on(e46, p16).
works_on(e46, p7). works_on(e47, p17). works_on(e47, p10).
works_on(e48, p18). works_on(e48, p43). works_on(e49, p15).
works_on(e49, p2). works_on(e50, p30). works_on(e50, p2).
works_on(e51, p22). works_on(e51, p23). works_on(e52, p20).
works_on(e52, p3). works_on(e53, p44). works_on(e53, p1).
works_on(e54, p43). works_on(e54, p29). works_on(e55, p30).
works_on(e55, p9). works_on(e56, p7). works_on(e56, p42).
works_on(e57, p20). works_on(e57, p18). works_on(e58, p29).
works_on(e58, p43). works_on(e59, p15). works_on(e59, p10).
works_on(e60, p2). works_on(e60, p12). works_on(e61, p1).
works_on(e61, p36). works_on(e62, p14). works_on(e62, p42).
works_on(e63, p5). works_on(e63, p39). works_on(e64, p25).
works_on(e64, p23). works_on(e65, p43). works_on(e65, p19).
works_on(e66, p11). works_on(e66, p29). works_on(e67, p23).
works_on(e67, p18). works_on(e68, p4). works_on(e68, p29).
works_on(e69, p10). works_on(e69, p15). works_on(e70, p11).
works_on(e70, p43). works_on(e71, p13). works_on(e71, p2).
works_on(e72, p41). works_on(e72, p38). works_on(e73, p27).
works_on(e73, p17). works_on(e74, p0). works_on(e74, p29).
works_on(e75, p3). works_on(e75, p28). works_on(e76, p43).
works_on(e76, p26). works_on(e77, p10). works_on(e77, p2).
works_on(e78, p2). works_on(e78, p35). works_on(e79, p33).
works_on(e79, p36). works_on(e80, p22). works_on(e80, p6).
works_on(e81, p4). works_on(e81, p15). works_on(e82, p31).
works_on(e82, p5). works_on(e83, p30). works_on(e83, p3).
works_on(e84, p43). works_on(e84, p15). works_on(e85, p41).
works_on(e85, p3). works_on(e86, p31). works_on(e86, p25).
works_on(e87, p3). works_on(e87, p16). works_on(e88, p26).
works_on(e88, p28). works_on(e89, p19). works_on(e89, p40).
works_on(e90, p3). works_on(e90, p2). works_on(e91, p12).
works_on(e91, p11). works_on(e92, p44). works_on(e92, p32).
works_on(e93, p40). works_on(e93, p25). works_on(e94, p12).
works_on(e94, p34). works_on(e95, p14). works_on(e95, p5).
works_on(e96, p20). works_on(e96, p6). works_on(e97, p5).
works_on(e97, p34). works_on(e98, p10). works_on(e98, p38).
works_on(e99, p4). works_on(e99, p13). works_on(e100, p39).
works_on(e100, p1). works_on(e101, p28). works_on(e101, p34).
works_on(e102, p22). works_on(e102, p31). works_on(e103, p27).
works_on(e103, p36). works_on(e104, p24). works_on(e104, p33).
works_on(e105, p40). works_on(e105, p8). works_on(e106, p0).
works_on(e106, p19). works_on(e107, p44). works_on(e107, p28).
works_on(e108, p14). works_on(e108, p35). works_on(e109, p7).
works_on(e109, p8). works_on(e110, p19). works_on(e110, p30).
works_on(e111, p5). works_on(e111, p16). works_on(e112, p25).
works_on(e112, p20). works_on(e113, p8). works_on(e113, p34).
works_on(e114, p5). works_on(e114, p30). works_on(e115, p15).
works_on(e115, p44). works_on(e116, p5). works_on(e116, p27).
works_on(e117, p36). works_on(e117, p42). works_on(e118, p15).
works_on(e118, p17). works_on(e119, p3). works_on(e119, p31).
works_on(e120, p44). works_on(e120, p15). works_on(e121, p3).
works_on(e121, p12). works_on(e122, p18). works_on(e122, p23).
works_on(e123, p6). works_on(e123, p4). works_on(e124, p26).
works_on(e124, p20). works_on(e125, p24). works_on(e125, p35).
works_on(e126, p0). works_on(e126, p18). works_on(e127, p41).
works_on(e127, p8). works_on(e128, p36). works_on(e128, p1).
works_on(e129, p28). works_on(e129, p9). works_on(e130, p44).
works_on(e130, p41). works_on(e131, p1). works_on(e131, p3).
works_on(e132, p44). works_on(e132, p27). works_on(e133, p17).
works_on(e133, p6). works_on(e134, p24). works_on(e134, p35).
works_on(e135, p8). works_on(e135, p20). works_on(e136, p4).
works_on(e136, p19). works_on(e137, p10). works_on(e137, p8).
works_on(e138, p16). works_on(e138, p31). works_on(e139, p43).
works_on(e139, p20). works_on(e140, p18). works_on(e140, p2).
works_on(e141, p4). works_on(e141, p34). works_on(e142, p35).
works_on(e142, p1). works_on(e143, p1). works_on(e143, p7).
works_on(e144, p3). works_on(e144, p8). works_on(e145, p22).
works_on(e145, p27). works_on(e146, p16). works_on(e146, p39).
works_on(e147, p1). works_on(e147, p14). works_on(e148, p33).
works_on(e148, p27). works_on(e149, p8). works_on(e149, p23).

