! Leading dimensions and strides are tested at run time, since declared bounds prove nothing.
! RUN: %verdicts
! RUN: %compare
program strides
  integer :: pool(2000), leading(4) = [20, 25, 19, 0]
  do k = 1, 4
    pool = [(mod(7*i, 31), i = 1, 2000)]
    call columns(pool, leading(k), 20, 40)
    call linearized(pool, leading(k), 20, 40)
    call strided(pool(1000), leading(k) - 20, 40)
    call shifted(pool, 2*leading(k), 40)
    print *, pool
  end do
end

subroutine columns(a, lda, m, n)
  integer :: a(lda, *)
  ! CHECK: :[[@LINE+1]]: parallelized{{.*}} if the run-time tests pass
  do j = 1, n
    do i = 1, m
      a(i, j) = mod(3*a(i, j) + j, 1009)
    end do
  end do
end

subroutine linearized(a, lda, m, n)
  integer :: a(*)
  ! CHECK: :[[@LINE+1]]: parallelized{{.*}} if the run-time tests pass
  do j = 1, n
    do i = 1, m
      a(i + (j - 1)*lda) = mod(3*a(i + (j - 1)*lda) + j, 1009)
    end do
  end do
  ! Each column reaches the first element of the next.
  ! CHECK: :[[@LINE+1]]: pipelined: 'a'
  do j = 1, n
    do i = 1, m + 1
      a(i + (j - 1)*m) = mod(3*a(i + (j - 1)*m) + j, 1009)
    end do
  end do
end

subroutine strided(a, inc, n)
  integer :: a(*)
  ! CHECK: :[[@LINE+1]]: parallelized{{.*}} if the run-time tests pass
  do i = 1, n
    a(1 + (i - 1)*inc) = mod(3*a(1 + (i - 1)*inc) + i, 1009)
  end do
end

subroutine shifted(a, distance, n)
  integer :: a(*), distance
  ! CHECK: :[[@LINE+1]]: parallelized{{.*}} if the run-time tests pass
  do i = 1, n
    a(i + distance) = a(i) + i
  end do
end
