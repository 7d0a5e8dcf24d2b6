! A scalar is private if no iteration reads what another wrote. Its last value is kept if needed.
! RUN: %verdicts
! RUN: %compare
! RUN: %compare -fno-automatic
program scalars
  implicit integer (a-z)
  dimension a(100)
  common /state/ shared
  a = [(mod(7*i, 31), i = 1, 100)]

  ! CHECK: :[[@LINE+2]]: parallelized
  ! CHECK: 't' is private, and its last value is kept
  do i = 1, 100
    if (a(i) > 9) then
      t = 1
    else
      t = i
    end if
    a(i) = a(i) + t
  end do
  print *, t
  ! CHECK: :[[@LINE+1]]: sequential: 't' is written at line [[@LINE+2]], and another iteration may read that value at line [[@LINE+3]]
  do i = 1, 100
    if (a(i) > 9) t = i
    a(i) = a(i) + t
  end do

  never = -1
  ! CHECK: :[[@LINE+2]]: parallelized
  ! CHECK: 'found' takes the value of the last iteration that sets it
  do i = 1, 100
    if (mod(a(i), 23) == 0) found = i
    if (a(i) < 0) never = i
  end do
  print *, found, never

  ! CHECK: :[[@LINE+2]]: parallelized
  ! CHECK: 'shared' is private, and its last value is kept
  do i = 1, 100
    shared = 2*i
    call add_shared(a(i))
  end do
  ! CHECK: :[[@LINE+1]]: sequential: 'shared'
  do i = 1, 100
    call add_shared(a(i))
    shared = a(i)
  end do
  print *, shared

  ! Only an internal procedure and a namelist read these afterwards.
  call hidden_readers(a)
  call remembers(a, 3)
  call remembers(a, 4)
  print *, a
end

subroutine add_shared(k)
  integer :: shared
  common /state/ shared
  k = k + shared
end

subroutine hidden_readers(a)
  integer :: a(100), t, u
  namelist /group/ u
  ! CHECK: :[[@LINE+1]]: parallelized
  do i = 1, 100
    t = i
    u = 2*i
    a(i) = a(i) + t + u
  end do
  call show
  write (*, nml=group)
contains
  subroutine show
    print *, t
  end
end

subroutine remembers(a, k)
  integer :: a(100), t = 0
  print *, t
  ! CHECK: :[[@LINE+2]]: parallelized
  ! CHECK: 't' is private, and its last value is kept
  do i = 1, 100
    t = k*i
    a(i) = a(i) + t
  end do
end
